#include "ui/session/run_status.h"

#include "ui/models/study_data.h"

#include <algorithm>

namespace tw::ui {
namespace {

RunStatus::State stateOf(RunState state) {
    switch (state) {
    case RunState::Running:
        return RunStatus::State::Interrupted;
    case RunState::Stopped:
        return RunStatus::State::Stopped;
    case RunState::Failed:
        return RunStatus::State::Failed;
    default:
        return RunStatus::State::Finished;
    }
}

} // namespace

RunStatus statusOf(const StudyData& data) {
    if (const LiveRun& live = data.live(); live.canBeSteered()) {
        const bool paused = live.progress.activity == Activity::Paused;
        return {live.progress, paused ? RunStatus::State::Paused : RunStatus::State::Running, true,
                live.state == LiveRun::State::Silent};
    }
    const bool beingTuned = isHeld(data.live());
    if (!data.latestRun() || data.latestRun()->conditions.imported() || data.conditions().imported()) {
        return {{}, beingTuned ? RunStatus::State::Elsewhere : RunStatus::State::Finished};
    }
    const Run& latest = *data.latestRun();
    RunStatus status{{}, beingTuned ? RunStatus::State::Elsewhere : stateOf(latest.state)};
    status.unverified = status.state == RunStatus::State::Finished && latest.conditions == data.conditions() &&
                        data.total().tasksVerified < data.total().tasksWithResult;
    status.outdated = !beingTuned && (data.isWinnerRuledOut() || !data.staleReason({.run = latest.id}).isEmpty());
    for (const Run& run : data.runs()) {
        if (run.firstRun == latest.firstRun) {
            status.trials += data.trialsOfRun(run.id);
            status.elapsedSeconds += run.elapsedSeconds;
        }
    }

    const auto limitTo = [&status](double seconds) {
        status.secondsLeft = std::max(0.0, std::min(seconds, status.secondsLeft.value_or(seconds)));
    };
    if (latest.budget.seconds) {
        limitTo(*latest.budget.seconds - status.elapsedSeconds);
    }
    const auto perTask = latest.budget.trialsPerTask;
    for (const auto limit :
         {latest.budget.trials, perTask ? std::optional(*perTask * std::ssize(data.tasks())) : std::nullopt}) {
        if (limit && status.trials > 0 && status.elapsedSeconds > 0) {
            limitTo(static_cast<double>(*limit - status.trials) * status.elapsedSeconds /
                    static_cast<double>(status.trials));
        }
    }
    return status;
}

} // namespace tw::ui
