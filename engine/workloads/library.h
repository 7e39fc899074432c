#pragma once

#include "engine/base/message.h"
#include "engine/base/qt/template_text.h"
#include "engine/study/records.h"
#include "engine/trial/messages/build_messages.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// What a kind of workload makes of its winners for an export, and the parts that the kinds share.
namespace tw {

class Bench;

/// A trial that an export holds. Unless it is the winner, its standing has only itself and the baseline.
struct Pick : Best {
    bool isWinner = true;
};

/// A trial's module, and what else a study keeps with it.
struct RebuiltKernel {
    std::string code;
    /// See compileFact.
    std::string compileCommand;
    std::vector<std::string> notices;
    /// See KernelObject.
    std::string symbol;
};

struct LibraryRequest {
    std::filesystem::path study;
    /// Made if it is missing. Files in it that are no part of this export are left alone.
    std::filesystem::path folder;
    /// Names the files and starts each symbol.
    std::string name = "kernels";
    /// Task ids. Empty for every task that has a correct trial.
    std::vector<std::string> tasks;
    /// Whose winners to take where the study has several thread counts. By default, the latest run's.
    std::optional<int> threads;
    /// By default, the one that the winners were timed on.
    std::optional<Target> target;
    /// The builder program. By default, the one beside this program.
    std::filesystem::path builder;
    /// Builds and checks a trial whose code the study lacks. Without it, an own kernel's is refused.
    std::function<RebuiltKernel(std::int64_t trial)> rebuild;
    /// They take the place of their tasks' winners. See chooseTrials().
    std::vector<Pick> chosen;
    /// Asks only for Library::kernels, so that nothing is built or run.
    bool preview = false;
    /// The builders and the device of a run, for checking a kernel at other sizes.
    std::function<std::shared_ptr<Bench>(const Run&)> benchOf;
    /// Called while a job is awaited. By throwing, it ends the export.
    std::function<void()> watcher = [] {};
    std::function<void(const std::string&)> onStage = [](const std::string&) {};
    /// As ModelChoice has it.
    std::optional<std::int64_t> mix;
    /// In place of `target`, for a library that holds several instruction sets.
    TargetSets sets;
    /// Only their results count. Empty for any.
    std::vector<std::string> devices;
    bool allowsBlas = true;
};

struct ExportedKernel {
    std::string task;
    /// The start of its functions' names.
    std::string prefix;
    /// The trial whose config it has; nothing for a baseline that was never tried.
    std::optional<std::int64_t> trial;
    bool baseline = false;
    /// Whether this very code was checked and timed.
    bool timed = true;
    Config config;
    /// False for a trial that the user chose in its place.
    bool winner = false;
    /// What was measured of the trial: for one call, then that in words, and its verdict.
    std::optional<double> seconds;
    std::string speed;
    std::string verdict;
    /// Where a library has a kernel for each size, the calls that this one may serve.
    std::string serves;
    Unit unit = Unit::seconds();
    /// Where its trial ran.
    std::string device;
    /// In a library with several instruction sets, the name of its own.
    std::string set;
};

ExportedKernel exportedKernel(const Pick& pick, std::string prefix);

/// Two or three lines that name its trial, its speed, its verdict and its config.
std::string descriptionOf(const ExportedKernel& kernel);

/// Paths are relative to the export's folder.
struct LibraryLayout {
    LibraryLayout(const std::string& name, Os os);

    /// Tells a builder's request where to write the libraries.
    void place(auto& request, const std::filesystem::path& folder) const {
        request.sharedLibrary = folder / sharedLibrary;
        request.staticLibrary = folder / staticLibrary;
        request.importLibrary = importLibrary.empty() ? "" : folder / importLibrary;
    }

    std::string header;
    std::string package;
    std::string sharedLibrary;
    std::string staticLibrary;
    /// Empty except for Windows.
    std::string importLibrary;
    /// With a hash and the system's suffix, this names a module that the shared library loads.
    std::string partPrefix;
    /// With its last slash.
    std::string exampleFolder;
    /// Several libraries in one folder share it.
    static constexpr const char* threadPool = "include/tw_thread_pool.h";
};

struct LibraryFile {
    std::string path;
    /// Nothing for one that Library::build writes.
    std::optional<std::string> contents;
};

/// A library that is ready to be written.
struct Library {
    Target target;
    std::vector<ExportedKernel> kernels;
    /// What the user should hear of, such as a task that was left out.
    std::vector<Message> notices;
    /// The header first. It starts with "/* Generated by Tunewright", which lets the next export replace these files.
    std::vector<LibraryFile> contents;
    /// Writes the files that have no contents yet into a folder. Throws WorkError.
    std::function<void(const std::filesystem::path& folder)> build;
    /// Empty unless it has several. `target` is then the first.
    TargetSets sets;
    /// The library that some of its kernels call; empty for none.
    std::string blas;

    std::string targetName() const { return sets.empty() ? nameOf(target) : nameOf(sets); }
    /// For each of several sets, a sentence that says whose winners it has.
    std::vector<std::string> originsOfSets() const;
    /// What its user must know of BLAS, in sentences; none if it calls none.
    std::vector<std::string> blasCaveats() const;
    /// What the templates of our own builder's code share: NAME, TARGET, and what they say of several sets and of BLAS.
    Fields commonFields(const std::string& name) const;

    /// What comes with the code of our own builder: the libraries, their CMake package, the thread pool, and the
    /// project that builds examples/NAME/main.c.
    void addBuiltFiles(const std::string& name);
};

/// Throws WorkError, which starts "Cannot " and `what`.
BuildReply buildForExport(const BuildRequest& request, const LibraryRequest& library, const std::string& what);

/// Such as "41.20 us a call; 1.31x the baseline."
std::string speedText(const Best& best);

/// Adds the sentence with the tasks that it concerns, if there are any.
void noticeTasks(std::vector<Message>& notices, const Message& sentence, const std::vector<std::string>& tasks,
                 std::size_t taskCount);

/// Adds those that are not there yet.
void addNewNotices(std::vector<Message>& notices, const std::vector<Message>& further);

inline Remedy threadsOption(int threads) {
    return {Remedy::OptionValue, {"threads", concat(threads)}};
}

inline constexpr const char* unverifiedNotice =
    "The winner is correct, but its lead over the baseline is unverified. Resume the study to verify it.";

} // namespace tw
