#pragma once

#include "engine/actions/import/import.h"

#include <QObject>

#include <atomic>
#include <memory>
#include <optional>

class QThread;

namespace tw::ui {

/// One import at a time, on a thread of its own.
class ImportJob : public QObject {
    Q_OBJECT

public:
    explicit ImportJob(QObject* parent = nullptr);
    /// Cancels, and waits for what was read to be stored.
    ~ImportJob() override;

    /// An import that is under way is cancelled first, and nothing more is heard of it.
    void start(const ImportRequest& request);
    void cancel();
    /// As cancel(), and nothing more is heard of it.
    void abandon();
    bool isRunning() const { return (thread_ && !abandoned_) || waiting_; }

signals:
    void progressed(const tw::ImportReport& report);
    void finished(const tw::ImportReport& report);
    void failed(const QString& problem);

private:
    void launch(const ImportRequest& request);
    void end(const ImportReport& report, const QString& problem);

    std::unique_ptr<QThread> thread_;
    std::atomic<bool> cancelled_ = false;
    bool abandoned_ = false;
    std::optional<ImportRequest> waiting_;
};

} // namespace tw::ui
