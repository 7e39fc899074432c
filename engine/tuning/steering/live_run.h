#pragma once

#include "engine/study/latest_run.h"
#include "engine/study/live_tables.h"
#include "engine/study/study.h"
#include "engine/tuning/steering/progress.h"

// What a run publishes in its study, for any process to follow. It stays there when the run is over.
// A study without any of it, such as an imported one, gives empty answers.
namespace tw {

struct LiveRun {
    enum class State {
        /// No tuner has the study; `run` says how the last one ended.
        Idle,
        /// A tuner or an import has the study, but no run of it is under way yet.
        Starting,
        Live,
        /// Its tuner exists but has said nothing for a while, as when it is suspended.
        Silent,
        /// Its tuner was killed. The run can be resumed.
        Dead,
    };

    State state = State::Idle;
    /// The study's latest, if it has any.
    std::optional<Run> run;
    /// As that run last published it, which a live one does a few times a second.
    Progress progress;
    /// Unix time.
    double updatedAt = 0;

    bool canBeSteered() const { return state == State::Live || state == State::Silent; }
};

/// "idle", "starting", "live", "silent" or "dead".
std::string_view nameOf(LiveRun::State state);

LiveRun liveRunOf(const Study& study);

/// Measured just after a run's first trial, with its target and thread count.
std::optional<Peak> peakOf(const Run& run);

} // namespace tw
