#pragma once

#include "engine/study/records.h"
#include "engine/tuning/steering/control.h"
#include "engine/workloads/workload.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tw {

class Study;

/// What is left empty is chosen to suit the workload and the machine.
struct TuningOptions {
    std::string tuner = "auto";
    std::uint64_t seed = 0;
    /// Of the kernel.
    int threads = 1;
    std::string device = "local";
    /// Such as "avx2"; empty for the best that the device can run.
    std::string target;
    bool winograd = true;
    /// It counts only where there is one: on macOS, or with a library that the settings name.
    bool blas = true;
    /// "warm" or "model"; empty for "model" with a model's tasks and "warm" with an operator.
    std::string cache;
    /// Builder processes.
    std::optional<int> jobs;
    /// By default 10 s. A program's follows its baseline.
    std::optional<double> buildTimeoutSeconds;
    /// By default 10 s, or more where the baseline is slow.
    std::optional<double> runTimeoutSeconds;

    /// Calls averaged into one sample.
    std::optional<int> number;
    /// Samples for each trial.
    std::optional<int> repeat;
    /// A sample's calls are raised until it takes this long.
    std::optional<double> minRepeatMs;
    /// A rest after each trial.
    double cooldownSeconds = 0;
    /// Empties the caches before each sample.
    bool flushCache = false;

    /// Earlier studies for the cost model to learn from.
    std::vector<std::filesystem::path> warmStart;

    /// With both, a search lowers a model's precisions as far as keeps its error on these samples under this fraction.
    std::optional<double> maxError;
    std::filesystem::path samples;

    /// The build function, by name; empty for the default.
    std::string build;
    /// Where devices, build functions and hooks are described; empty for the user's own file, if there is one.
    /// A study never stores it, so that opening a study cannot name a command.
    std::filesystem::path settingsFile;
};

/// Throws InputError for a value that makes no sense, naming its option.
void validate(const TuningOptions& options);
void validate(const Budget& budget);

/// The budget of a run for which none is named.
Budget defaultBudget(const std::vector<Task>& tasks);

/// The options of the study's latest run. Throws InputError if it has none.
TuningOptions storedOptions(const Study& study);

struct TuningRequest {
    /// Created if it does not exist.
    std::filesystem::path study;
    /// Nothing to resume the study's latest run.
    std::optional<WorkloadRequest> workload;
    /// When resuming, it is added to what is left of the stored budget.
    Budget budget;
    /// Nothing for the defaults, or for the stored options when resuming.
    std::optional<TuningOptions> options;
    /// When resuming: where the model is now, if it has moved.
    std::filesystem::path movedModel;
    /// Taken as the run starts, such as pins and skipped tasks.
    std::vector<Control> controls;
    /// When resuming: make the controls' trials alone, and leave the budget for later.
    bool triesOnly = false;
};

/// The tunewright-cli command that does the same, but for the request's controls.
std::string commandLineOf(const TuningRequest& request);

/// Seconds, from such as "90s", "1h30m", "250ms" or "2.5". Throws InputError.
double parseDuration(std::string_view text);

} // namespace tw
