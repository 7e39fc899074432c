#pragma once

#include "engine/base/message.h"
#include "engine/workloads/library.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tw {

class Study;

struct ExportRequest {
    std::filesystem::path study;
    /// The name of one of exportFormats().
    std::string format;
    /// A file, or the folder of a library or a model. A config's text needs none.
    std::filesystem::path out;

    /// A library's name; empty for one made from the study's.
    std::string name;
    /// Rebuilds a library's kernels for this target, such as "avx2-windows" or "sse2+avx2"; empty for the code that was
    /// timed.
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

    /// The trials that take the place of their tasks' winners.
    std::vector<std::int64_t> chosen;
    /// The number of a model's mix of precisions; by default the one that was tuned.
    std::optional<std::int64_t> mix;
    /// Only the results of these devices; empty for any.
    std::vector<std::string> devices;
    /// Otherwise a winner that calls BLAS gives way to the fastest trial that does not.
    bool allowsBlas = true;
    /// Called while a job is awaited. If it throws, the export ends, and nothing is written.
    std::function<void()> watcher = [] {};
    /// Hears what a long export is doing.
    std::function<void(const std::string&)> onStage = [](const std::string&) {};

    bool includes(const Trial& trial) const;
    bool includesPlace(const std::string& device, int threadCount) const;
};

struct ExportSummary {
    std::vector<std::filesystem::path> files;
    /// What the user should hear of, such as a winner that is unverified.
    std::vector<Message> notices;
    /// Those that a file holds.
    std::vector<std::int64_t> trials;
    /// The configs that code, or a config's text, holds.
    std::vector<ExportedKernel> kernels;
    /// For a format that is one config.
    std::string text;
    /// The BLAS library that the code calls; empty for none.
    std::string blas;
};

/// The command line and the window offer whatever exportFormats() lists.
struct ExportFormat {
    std::string name;
    std::string title;
    std::string meaning;
    /// Empty for code, which is written to a folder.
    std::string suffix;
    /// Of "target", "model", "mix", "no-blas", "task", "trial", "status" and "best", those that it has a use for.
    std::vector<std::string> options;
    /// Where it is one file, that is `request.out`, which is absolute by now; exportStudy() lists and records it.
    std::function<ExportSummary(const ExportRequest& request, const Study&)> write;
    /// Why a study with these runs and this latest workload has nothing to offer it; empty if it may have.
    std::function<std::string(const std::vector<Run>&, const WorkloadRecord&)> obstacle;

    /// It gives one config as ExportSummary::text, for the clipboard or a script.
    bool isText = false;

    bool isCode() const { return suffix.empty(); }
    bool takes(std::string_view option) const;
};

const std::vector<ExportFormat>& exportFormats();

/// Writes the export and records it in the study, which may be in the middle of a run. Throws InputError or
/// WorkError. It waits for a builder, so a window calls it on another thread.
ExportSummary exportStudy(ExportRequest request);

/// The configs that an export of code would hold, without building, running or writing anything. Throws as that would.
std::vector<ExportedKernel> previewExport(const ExportRequest& request);

/// Notes an export in its study, with the hash of its main file. A study that cannot be written is only a notice.
void recordExport(const Study& study, ExportRecord record, const std::filesystem::path& file,
                  std::vector<Message>& notices);

} // namespace tw
