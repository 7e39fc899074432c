#pragma once

#include "engine/trial/budget.h"
#include "engine/trial/target.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Runs, and whose results come first where a study has several.
namespace tw {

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
    /// Which algorithms take part, as restrictionsFor writes it.
    std::string restrictions;

    /// Whether another tuner measured it. The generator is then such as "import:autotvm" and the device is what the
    /// log names; the target and the thread count are unknown and mean nothing.
    bool imported() const { return generator.starts_with("import:"); }
    /// Whether `cpu` is a Gpu::identity(). The target and the thread count then mean nothing.
    bool onGpu() const { return cpu.find(", driver ") != std::string::npos; }
    bool allowsWinograd() const { return restrictions.find("no-winograd") == std::string::npos; }
    /// The library that its kernels may call; empty for none.
    std::string blas() const;
    bool operator==(const RunConditions&) const = default;
};

/// Such as "no-winograd, BLAS: Accelerate". Empty with Winograd and without BLAS.
std::string restrictionsFor(bool winograd, const std::string& blas);

/// The tuner that measured imported results, such as "AutoTVM".
std::string toolName(const RunConditions& conditions);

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
    /// Reasons to doubt its times, such as noise, as sentences.
    std::vector<std::string> warnings;
};

inline constexpr const char* peakKey = "peak_gflops";
inline constexpr const char* bandwidthKey = "bandwidth_gbs";
inline constexpr const char* otherLayersKey = "other_layers_seconds";

/// Nothing unless the run has a positive number under this key.
std::optional<double> machineNumber(const Run& run, const char* key);

/// The one order of runs: own before imported, this machine's before those merged from another, then the latest first.
std::vector<Run> latestFirst(std::vector<Run> runs);

/// The first in that order. Its results are the ones that are shown and exported.
std::optional<Run> latestRun(const std::vector<Run>& runs);

/// Each once, in the order of the runs.
std::vector<RunConditions> conditionsOf(const std::vector<Run>& runs);

/// What an export is to be for. What is left open is as in the first of the conditions.
struct Destination {
    std::optional<int> threads;
    std::optional<Target> target;
    std::optional<std::string> device;
};

/// Those that are not imported and have the destination's thread count, the nearest to it first.
std::vector<RunConditions> nearestTo(const Destination& destination, std::vector<RunConditions> conditions);

} // namespace tw
