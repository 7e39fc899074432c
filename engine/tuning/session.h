#pragma once

#include "engine/tuning/tuning_run.h"

#include <QObject>
#include <QThread>
#include <memory>

namespace tw {

/// One tuning run at a time, on a thread of its own. No call waits or throws: all that happens, bad input
/// included, arrives as signals on the thread that the session lives on, and `finished` is always the last.
/// The run is steered through its study, as from any other process.
class Session : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;
    /// Stops a run and waits for it. To wait for nothing, call stop() and delete the session after `finished`.
    ~Session() override;

    bool isRunning() const { return thread_ != nullptr; }
    /// Does nothing while a run is under way.
    void start(const TuningRequest& request);
    /// Ends the run at once, even before it has a study. Its winners stay unverified until that is resumed.
    void stop() { controls_.stop = true; }

signals:
    void started(const tw::RunStart& start);
    void progressed(const tw::Progress& progress);
    void noticed(const tw::Notice& notice);
    void finished(const tw::RunSummary& summary);

private:
    RunControls controls_;
    RunSummary summary_;
    std::unique_ptr<QThread> thread_;
};

} // namespace tw
