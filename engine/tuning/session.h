#pragma once

#include "engine/tuning/options/options.h"
#include "engine/tuning/steering/progress.h"

#include <QObject>

#include <memory>

namespace tw {

/// One tuning run at a time, on a thread of its own. No call waits or throws: all that happens, bad input
/// included, arrives as signals on the thread that the session lives on, and `finished` is always the last.
class Session : public QObject {
    Q_OBJECT

public:
    enum class State { Idle, Running, Paused, Stopping };

    explicit Session(QObject* parent = nullptr);

    /// Stops a run and waits for it. To wait for nothing, call stop() and delete the session after `finished`.
    ~Session() override;

    State state() const;

    /// Does nothing unless the session is idle.
    void start(const TuningRequest& request);

    /// Holds the run after the trial in hand. Paused time is not taken from the budget.
    void pause();
    void resume();

    /// Ends the search as if the budget were spent: the finalists are still retimed.
    void finishEarly();

    /// Ends the run at once. Finished trials are kept; their winners stay unverified until the study is resumed.
    void stop();

signals:
    void stateChanged(tw::Session::State state);
    void started(const tw::RunStart& start);
    /// The trial is already committed.
    void trialFinished(const tw::Trial& trial);
    void progressed(const tw::Progress& progress);
    void noticed(const tw::Notice& notice);
    void verdictReached(const tw::Best& best);
    void finished(const tw::RunSummary& summary);

private:
    struct Running;
    void setState(State state);

    State state_ = State::Idle;
    std::unique_ptr<Running> running_;
};

} // namespace tw
