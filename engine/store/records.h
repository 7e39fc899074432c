#pragma once

#include "engine/task/target.h"
#include "engine/task/task.h"
#include "engine/task/trial.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// What a study holds, as plain values.
namespace tw {

/// A run ends at the first of its limits. Baselines count as trials; retiming and retries do not.
struct Budget {
    /// Over all tasks.
    std::optional<std::int64_t> trials;
    std::optional<std::int64_t> trialsPerTask;
    std::optional<double> seconds;
    /// A task ends after this many trials without a new best.
    std::optional<std::int64_t> earlyStopping;

    bool empty() const { return !trials && !trialsPerTask && !seconds && !earlyStopping; }
    bool operator==(const Budget&) const = default;
};

/// All that must be equal for two results to be ranked together.
struct RunConditions {
    std::string device = "local";
    std::string cpu;
    Target target;
    int threads = 1;
    /// The version of whatever turned configs into code.
    std::string generator;
    /// "warm", "model" or "flush": what the caches held when a kernel was timed.
    std::string timing;
    /// What the user ruled out, such as "no-winograd".
    std::string restrictions;

    /// Whether another tuner measured it. The generator is then such as "import:autotvm" and the device is what the
    /// log names; the target and the thread count are unknown and mean nothing.
    bool imported() const { return generator.starts_with("import:"); }
    bool operator==(const RunConditions&) const = default;
};

/// The tuner that measured imported results, such as "AutoTVM".
std::string toolName(const RunConditions& conditions);

/// Where a run's tasks came from.
struct WorkloadRecord {
    /// "operator", "model", "kernel", or "import" for another tuner's log.
    std::string kind;
    /// An operator's spec, or a file's absolute path.
    std::string source;
    /// The model file's SHA-256.
    std::string hash;
    /// The dimensions and shapes that the user gave, as a JSON object.
    std::string options = "{}";
    TaskList tasks;
};

enum class RunState { Running, Finished, Stopped, Failed };
std::string_view nameOf(RunState state);

struct Run {
    std::int64_t id = 0;
    /// The first run of the budget that this one carries on: its own id unless it was resumed.
    std::int64_t firstRun = 0;
    std::int64_t workload = 0;
    RunConditions conditions;
    /// For all runs with this first run together.
    Budget budget;
    /// The tuning options, as a JSON object.
    std::string settings = "{}";
    /// Facts that do not bar comparison, such as the power source, as a JSON object.
    std::string machine = "{}";
    /// A run that was killed stays Running.
    RunState state = RunState::Running;
    /// Unix time.
    double startedAt = 0;
    /// Without pauses.
    double elapsedSeconds = 0;
    /// Seconds for each stage, such as "build".
    std::map<std::string, double> profile;
};

/// A trial with what only the search needs to know of it.
struct TrialRecord {
    Trial trial;
    /// How much slower than usual the machine was. Trials are ranked by seconds / drift.
    double drift = 1;
    /// The limit that a timed-out trial ran into.
    std::optional<double> timeoutSeconds;
    /// The timed-out trial that this one repeats under a longer limit.
    std::optional<std::int64_t> retryOf;

    std::optional<double> steadySeconds() const {
        return trial.seconds ? std::optional(*trial.seconds / drift) : std::nullopt;
    }
};

/// The result of retiming a task's finalists in turn with its baseline.
struct TaskVerdict {
    std::string task;
    std::int64_t run = 0;
    /// The baseline's own trial when no gain was found.
    std::int64_t trial = 0;
    /// Nothing if the baseline failed.
    std::optional<std::int64_t> baselineTrial;
    double seconds = 0;
    std::optional<double> baselineSeconds;
    double speedup = 1;
    /// Half the width of the speedup's 95% confidence interval.
    double error = 0;
    /// Seconds for one call in each round, by trial.
    std::map<std::int64_t, std::vector<double>> samples;

    bool gain() const { return baselineTrial && trial != *baselineTrial; }
};

/// Such as "1.31x ± 0.02 over the baseline, verified", or "no gain found".
std::string textOf(const TaskVerdict& verdict);

/// The winner of a task on one device with one thread count.
struct Best {
    Task task;
    RunConditions conditions;
    /// With a verdict, its seconds and samples are those of the retiming.
    Trial trial;
    /// Nothing if the baseline failed.
    std::optional<double> baselineSeconds;
    std::optional<double> speedup;
    /// Nothing if the run ended before the retiming: the winner is then unverified.
    std::optional<TaskVerdict> verdict;
};

/// The verdict's text, or such as "1.31x over the baseline, unverified".
std::string verdictText(const Best& best);

struct FailureGroup {
    Status status = Status::Failed;
    /// The first trial's message.
    std::string cause;
    std::vector<std::int64_t> trials;
};

/// Whether two failures have the same status and messages that differ in their numbers at most.
bool failedAlike(const Outcome& one, const Outcome& other);

/// The failed trials by cause, the largest group first.
std::vector<FailureGroup> groupFailures(const std::vector<Trial>& trials);

/// The text as one word of a command line that a person may paste into a shell.
std::string shellWord(const std::string& text);

struct ExportRecord {
    std::string format;
    std::filesystem::path path;
    /// SHA-256 of the file, or of a library export's shared library.
    std::string hash;
    std::vector<std::int64_t> trials;
    /// Unix time; the study sets it.
    double createdAt = 0;
};

} // namespace tw
