#pragma once

#include "engine/trial/space.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

enum class Status {
    Ok,
    InvalidConfig,
    BuildError,
    BuildTimeout,
    LoadError,
    Crash,
    RunTimeout,
    OutOfMemory,
    WrongResult,
    /// An imported failure whose kind was not recorded.
    Failed,
};

/// How far a trial came.
enum class Phase { Schedule, Compile, Link, Load, Check, Time };

std::string_view nameOf(Status status);
std::string_view nameOf(Phase phase);
std::vector<Status> allStatuses();
std::optional<Status> statusNamed(std::string_view name);
std::optional<Phase> phaseNamed(std::string_view name);

std::string buildTimeoutText(double limitSeconds);

/// How a job or a trial ended.
struct Outcome {
    Status status = Status::Ok;
    Phase phase = Phase::Time;
    /// One sentence; empty on success.
    std::string message;
    /// What the tools and the kernel printed.
    std::string log;
    /// What else is known of a failure, by name: the tool's command, the signal, the buffer, the first bad index.
    std::vector<std::pair<std::string, std::string>> facts;

    bool ok() const { return status == Status::Ok; }
};

/// One config built, checked and timed on one device, or the way that failed.
struct Trial {
    std::int64_t id = 0;
    std::int64_t run = 0;
    std::string task;
    std::string device = "local";
    int threads = 1;
    bool baseline = false;
    Config config;
    Outcome outcome;
    /// The median for one call. A failure has no time.
    std::optional<double> seconds;
    /// Seconds for one call, from each repeat.
    std::vector<double> samples;
    /// Absolute; empty if no module was built.
    std::filesystem::path module;
    /// A command line that repeats the trial.
    std::string command;
    /// Unix time.
    double finishedAt = 0;
};

inline std::optional<double> gflopsOf(std::optional<std::int64_t> flop, std::optional<double> seconds) {
    if (!flop || !seconds || *seconds <= 0) {
        return std::nullopt;
    }
    return static_cast<double>(*flop) / *seconds / 1e9;
}

} // namespace tw
