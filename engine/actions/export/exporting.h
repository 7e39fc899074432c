#pragma once

#include "engine/study/records.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tw {

struct ExportRequest {
    std::filesystem::path study;
    /// One of exportFormats().
    std::string format;
    /// A file, or the folder of a library or a model.
    std::filesystem::path out;

    /// A library's name; empty for one made from the study's.
    std::string name;
    /// Rebuilds a library's kernels for this target, such as "avx2-windows"; empty for the code that was timed.
    std::string target;
    /// Which winners make the library, where the study has several thread counts; by default the latest run's.
    std::optional<int> threads;
    /// Task ids; empty for all.
    std::vector<std::string> tasks;
    /// A table holds the winners, and not every trial.
    bool bestOnly = false;
    /// Where the model is now; empty for the path that the study has.
    std::filesystem::path model;
    /// For an own kernel that must be built again; empty for the default one.
    std::filesystem::path settingsFile;

    /// Only trials that ended so; empty for any.
    std::vector<Status> statuses;
    /// Only these trials, by ascending id. This is how the window's filter reaches a table or a report.
    std::optional<std::vector<std::int64_t>> trials;
    /// How those were chosen, for the reader of a report.
    std::string filterText;
};

struct ExportSummary {
    std::vector<std::filesystem::path> files;
    /// What the user should hear of, such as a winner that is unverified.
    std::vector<std::string> notices;
};

/// Such as "library" and "csv".
std::vector<std::string> exportFormats();

/// Writes the export and records it in the study, which may be in the middle of a run. Throws InputError or
/// WorkError. It waits for a builder, so a window calls it on another thread.
ExportSummary exportStudy(const ExportRequest& request);

} // namespace tw
