#pragma once

#include "engine/store/records.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

// What a session tells its front end.
namespace tw {

/// Sent once the study is open and can be read, before the first trial. A resumed study that finishes its stored
/// budget and then spends one of another kind makes two runs, and sends two of these.
struct RunStart {
    /// Absolute.
    std::filesystem::path study;
    Run run;
    TaskList tasks;
};

enum class Activity { Starting, Searching, Verifying, WaitingForTurn, Paused };

struct Progress {
    Activity activity = Activity::Starting;
    /// The task being worked on, and its position from 0.
    std::string task;
    int taskIndex = 0;
    int taskCount = 0;
    /// Of that task's last trial and of its best. A failure has none.
    std::optional<double> currentGflops;
    std::optional<double> bestGflops;
    /// Under the present budget, so a resumed run carries on counting.
    std::int64_t trials = 0;
    std::optional<std::int64_t> trialLimit;
    std::int64_t failures = 0;
    double elapsedSeconds = 0;
    /// For the whole run.
    std::optional<double> secondsLeft;
    /// Each task's best time, or its baseline's, times its count, summed. Known once every task has a result.
    std::optional<double> estimatedSeconds;
    std::optional<double> estimatedBaselineSeconds;
};

struct Notice {
    enum class Level { Info, Warning };
    Level level = Level::Info;
    std::string message;
};

struct RunSummary {
    /// Finished, Stopped or Failed.
    RunState state = RunState::Finished;
    /// For a failure: its code for scripts, its sentence for people, and whether the input was at fault.
    std::string errorCode;
    std::string errorMessage;
    bool badInput = false;

    /// The winners of the run's tasks under its conditions.
    std::vector<Best> bests;
    /// Of this session alone.
    std::int64_t trials = 0;
    std::int64_t failures = 0;
    double elapsedSeconds = 0;
    /// Seconds spent on "start", "propose", "build", "check", "time", "control", "store", "verify" and "wait".
    std::map<std::string, double> profile;
};

/// A workload's time for one pass, as a sum over its tasks: an estimate, not a measurement.
struct Estimate {
    double seconds = 0;
    std::optional<double> baselineSeconds;
};

/// Nothing unless every task has exactly one of these winners.
std::optional<Estimate> estimateOf(const std::vector<Task>& tasks, const std::vector<Best>& bests);

} // namespace tw
