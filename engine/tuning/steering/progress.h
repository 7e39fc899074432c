#pragma once

#include "engine/results/estimate.h"
#include "engine/study/records.h"
#include "engine/workers/devices/device_status.h"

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

enum class Activity { Starting, Searching, Verifying, WaitingForTurn, Paused, WaitingForRoom };

/// Such as "searching".
std::string_view nameOf(Activity activity);

/// The most that a device was measured to do.
struct Peak {
    /// In float32, counting two for each multiply-add.
    double gflops = 0;
    /// Read from main memory.
    double gigabytesPerSecond = 0;
};

struct TaskProgress {
    std::string id;
    /// For one call, as its Standing has them.
    std::optional<double> bestSeconds;
    std::optional<double> baselineSeconds;
    /// Whether it can get more trials. If not, it is skipped, exhausted, hopeless or at its limit.
    bool open = true;
    bool skipped = false;
    bool favoured = false;
    Config pins;
};

struct WorkerProgress {
    /// Such as "builder 2", "local" or "pi#3".
    std::string name;
    bool isDevice = false;
    /// As in WorkerSpan, or "idle".
    std::string work = "idle";
    std::string task;
    /// Unix time at which the job in hand began.
    double since = 0;
    std::int64_t jobsDone = 0;
};

/// One finished job of a builder or a device.
struct WorkerSpan {
    std::int64_t id = 0;
    /// As in Progress::workers.
    std::string worker;
    /// "start" (a known-good kernel), "build", "prepare", "time", "control", "verify" or "peak".
    std::string work;
    std::string task;
    bool failed = false;
    /// Unix time.
    double startedAt = 0;
    double endedAt = 0;
};

struct Progress {
    Activity activity = Activity::Starting;
    /// The task being worked on, and its position from 0.
    std::string task;
    int taskIndex = 0;
    int taskCount = 0;
    /// Of that task's last trial and of its best. A failure has none.
    std::optional<double> currentGflops;
    std::optional<double> bestGflops;
    std::optional<double> currentSeconds;
    std::optional<double> bestSeconds;
    /// Under the present budget, so a resumed run carries on counting.
    std::int64_t trials = 0;
    std::optional<std::int64_t> trialLimit;
    std::int64_t failures = 0;
    double elapsedSeconds = 0;
    /// For the whole run.
    std::optional<double> secondsLeft;
    /// Each task's best time, or its baseline's, times its count, summed with what a model's other layers should
    /// cost. Known once every task has a result.
    std::optional<double> estimatedSeconds;
    std::optional<double> estimatedBaselineSeconds;
    /// Over the last several seconds.
    double trialsPerSecond = 0;
    /// With what was added in mid-run.
    Budget budget;
    /// What was added in limits of another kind, and is spent afterwards.
    Budget nextBudget;
    std::optional<Peak> peak;
    /// Trials that are built and wait for a device.
    int queued = 0;
    /// These are renewed a few times a second. Tasks are in the workload's order.
    std::vector<TaskProgress> tasks;
    std::vector<WorkerProgress> workers;
    /// Empty for this machine.
    std::vector<DeviceStatus> devices;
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

} // namespace tw
