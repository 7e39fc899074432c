#pragma once

#include "engine/results/best.h"
#include "engine/results/causes.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What a study holds, as plain values.
namespace tw {

/// In the options of a program that reports its score: an object with "unit" and "less_is_better".
inline constexpr const char* scoreKey = "score";

/// The kind of an ONNX model's workload.
inline constexpr const char* modelKind = "model";

/// Where a run's tasks came from.
struct WorkloadRecord {
    /// A Workload's name, or "import" for another tuner's log.
    std::string kind;
    /// An operator's spec, or a file's absolute path.
    std::string source;
    /// The model file's SHA-256.
    std::string hash;
    /// The dimensions and shapes that the user gave, and any PrecisionGoal, as a JSON object.
    std::string options = "{}";
    TaskList tasks;
};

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
