#pragma once

#include "engine/base/message.h"
#include "engine/study/records.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// What a kind of workload makes of its winners for an export, and the parts that the kinds share.
namespace tw {

/// A trial's module, and what else a study keeps with it.
struct RebuiltKernel {
    std::string code;
    /// See compileFact.
    std::string compileCommand;
    std::vector<std::string> notices;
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
};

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
    /// The header first.
    std::vector<LibraryFile> contents;
    /// Writes the files that have no contents yet into a folder. Throws WorkError.
    std::function<void(const std::filesystem::path& folder)> build;

    /// What comes with the code of our own builder: the libraries, their CMake package, the thread pool, and the
    /// project that builds examples/NAME/main.c.
    void addBuiltFiles(const std::string& name);
};

/// Such as "41.20 us a call; 1.31x the baseline."
std::string speedText(const Best& best);

/// Adds the sentence with the tasks that it concerns, if there are any.
void noticeTasks(std::vector<Message>& notices, const Message& sentence, const std::vector<std::string>& tasks,
                 std::size_t taskCount);

inline Remedy threadsOption(int threads) {
    return {Remedy::OptionValue, {"threads", concat(threads)}};
}

inline constexpr const char* unverifiedNotice =
    "The winner is correct, but its lead over the baseline is unverified. Resume the study to verify it.";

} // namespace tw
