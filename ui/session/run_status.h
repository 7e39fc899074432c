#pragma once

#include "engine/tuning/steering/live_run.h"

namespace tw::ui {

class StudyData;

/// Where the study's latest budget stands. Without a live run, the progress has only its trials and its times.
struct RunStatus : Progress {
    enum class State {
        NoStudy,
        Running,
        Paused,
        Stopping,
        /// Another program has the study and cannot be steered: it is starting, or it is an import.
        Elsewhere,
        Stopped,
        /// Its tuner was killed.
        Interrupted,
        Failed,
        Finished,
    };

    State state = State::NoStudy;
    /// The live run is another program's. It is steered all the same, and goes on when the window closes.
    bool attached = false;
    /// That program has said nothing for a while.
    bool silent = false;
    /// The budget ran out before every winner was timed again. Resuming does that.
    bool unverified = false;
    /// The kernel's files have changed since the run. Resuming times again what that has changed.
    bool outdated = false;

    bool steerable() const { return state == State::Running || state == State::Paused; }
    /// Whether this window holds a run.
    bool ours() const { return !attached && (steerable() || state == State::Stopping); }
    /// Whether any program has the study.
    bool busy() const { return steerable() || state == State::Stopping || state == State::Elsewhere; }
    bool unfinished() const { return state == State::Stopped || state == State::Interrupted || state == State::Failed; }
};

/// Whether a tuner or an import has the study.
inline bool isHeld(const LiveRun& live) {
    return live.state != LiveRun::State::Idle && live.state != LiveRun::State::Dead;
}

/// What the study tells. Any live run counts as attached.
RunStatus statusOf(const StudyData& data);

} // namespace tw::ui
