#pragma once

#include "engine/tuning/progress.h"

namespace tw::ui {

class StudyData;

/// Where the study's latest budget stands.
struct RunStatus {
    enum class State {
        NoStudy,
        Running,
        Paused,
        Stopping,
        /// Another program is tuning the study.
        Elsewhere,
        Stopped,
        /// Its tuner was killed.
        Interrupted,
        Failed,
        Finished,
    };

    State state = State::NoStudy;
    Activity activity = Activity::Searching;
    /// The id of the task in hand.
    std::string task;
    std::int64_t trials = 0;
    double elapsedSeconds = 0;
    std::optional<double> secondsLeft;

    /// Whether this window holds a run.
    bool ours() const { return state == State::Running || state == State::Paused || state == State::Stopping; }
    bool unfinished() const { return state == State::Stopped || state == State::Interrupted || state == State::Failed; }
};

/// What the study's own records tell, for a run that is not ours.
RunStatus recordedStatus(const StudyData& data, bool beingTuned);

} // namespace tw::ui
