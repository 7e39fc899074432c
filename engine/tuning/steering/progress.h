#pragma once

#include "engine/results/estimate.h"
#include "engine/study/records.h"
#include "engine/trial/choices.h"
#include "engine/workers/devices/device_status.h"
#include "engine/workers/worker_log.h"

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

// How a run stands. It publishes this in its study a few times a second.
namespace tw {

enum class Activity {
    Starting,
    Searching,
    Verifying,
    WaitingForTurn,
    Paused,
    WaitingForRoom,
    WaitingForSave,
    ChoosingPrecisions,
    TimingModel
};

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
    SpaceEdits edits;
};

struct Progress {
    Activity activity = Activity::Starting;
    /// The task being worked on, and its position from 0.
    std::string task;
    int taskIndex = 0;
    /// Of that task's last trial and of its best. A failure has none.
    std::optional<double> currentGflops;
    std::optional<double> bestGflops;
    std::optional<double> currentSeconds;
    std::optional<double> bestSeconds;
    /// Under the present budget, so a resumed run carries on counting.
    std::int64_t trials = 0;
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
    /// In the workload's order.
    std::vector<TaskProgress> tasks;
    std::vector<WorkerProgress> workers;
    /// Empty for this machine.
    std::vector<DeviceStatus> devices;
    /// The end of what a program's running command has printed, or else of its latest trial's log.
    std::string output;
    /// What the search for precisions is doing, such as "Measuring mix 3". Such a run has no tasks yet.
    std::string stage;

    std::optional<std::int64_t> trialLimit() const;
};

/// Trials a second, over the last several seconds.
class TrialRate {
public:
    double after(double seconds, std::int64_t trials);

private:
    std::deque<std::pair<double, std::int64_t>> counts_;
};

} // namespace tw
