#pragma once

#include "engine/actions/import/import.h"

#include <QObject>
#include <QThreadPool>

#include <atomic>
#include <memory>

namespace tw::ui {

/// One import at a time, on a thread of its own.
class ImportJob : public QObject {
    Q_OBJECT

public:
    explicit ImportJob(QObject* parent = nullptr) : QObject(parent) { thread_.setMaxThreadCount(1); }
    /// Cancels, and waits for what was read to be stored.
    ~ImportJob() override { cancel(); }

    /// An import that is under way is cancelled first, and nothing more is heard of it.
    void start(const ImportRequest& request);
    void cancel();
    /// As cancel(), and nothing more is heard of it.
    void abandon();
    bool isRunning() const { return cancelled_ != nullptr; }

signals:
    void progressed(const tw::ImportReport& report);
    void finished(const tw::ImportReport& report);
    void failed(const QString& problem);

private:
    /// Of the import that is heard of.
    std::shared_ptr<std::atomic<bool>> cancelled_;
    QThreadPool thread_;
};

} // namespace tw::ui
