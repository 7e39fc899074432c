#pragma once

#include "engine/results/best.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What a study holds, as plain values.
namespace tw {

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

/// A trial with what only the search needs to know of it.
struct TrialRecord {
    Trial trial;
    /// How much slower than usual the machine was. It guides the search, and never decides who leads.
    double drift = 1;
    /// The limit that a timed-out trial ran into.
    std::optional<double> timeoutSeconds;
    /// The timed-out trial that this one repeats under a longer limit.
    std::optional<std::int64_t> retryOf;

    std::optional<double> steadySeconds() const {
        return trial.seconds ? std::optional(*trial.seconds / drift) : std::nullopt;
    }
};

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
