#include "engine/base/qt/staged_folder.h"

#include "engine/base/error.h"
#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/links.h"
#include "engine/base/text.h"

#include <QTemporaryDir>

#include <fstream>
#include <utility>

namespace tw {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view stagePrefix = ".tunewright-export-";
/// Marks a stage whose old files the user was told to fetch.
constexpr auto keepName = "keep";

/// Null if another export has the stage, or it is gone.
std::unique_ptr<FileLock> claim(const fs::path& stage) {
    try {
        auto lock = std::make_unique<FileLock>(stage / "lock");
        std::error_code ignored;
        return lock->tryLock() && fs::exists(stage / "lock", ignored) ? std::move(lock) : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

std::vector<fs::path> filesWithin(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error, ignored;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (entry->is_regular_file(ignored)) {
            files.push_back(entry->path().lexically_relative(folder));
        }
    }
    return files;
}

/// An export that was killed while it moved its files left some new and some old. The old ones are put back.
void undoPartialCommit(const fs::path& stage) {
    if (filesWithin(stage / "new").empty()) {
        return;
    }
    std::error_code ignored;
    for (const fs::path& relative : filesWithin(stage / "old")) {
        if (!fs::exists(stage / "new" / relative, ignored)) {
            fs::rename(stage / "old" / relative, stage.parent_path() / relative, ignored);
        }
    }
}

void clearAbandonedStages(const fs::path& folder) {
    std::vector<fs::path> stages;
    std::error_code error, ignored;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        const std::string name = pathText(entry->path().filename());
        if (name.starts_with(stagePrefix) && name.size() == stagePrefix.size() + 6 && isRealFolder(entry->path()) &&
            !fs::exists(entry->path() / keepName, ignored)) {
            stages.push_back(entry->path());
        }
    }
    for (const fs::path& stage : stages) {
        if (std::unique_ptr<FileLock> lock = claim(stage)) {
            undoPartialCommit(stage);
            removeTree(stage);
            // Windows keeps the lock's file until it is closed.
            lock.reset();
            removeTree(stage);
        }
    }
}

} // namespace

StagedFolder::StagedFolder(const fs::path& folder) : folder_(folder) {
    std::error_code error;
    makeFolders(folder, error);
    clearAbandonedStages(folder);
    if (const std::string problem = error ? error.message() : openStage(); !problem.empty()) {
        removeLeftovers();
        throw InputError("unwritable_output",
                         concat("Cannot write to the folder ", folder, ": ", problem, ". Choose another."));
    }
}

/// Returns what went wrong, if anything did.
std::string StagedFolder::openStage() {
    // Until a new stage is locked, another export may take it for an abandoned one. A file system without locks never
    // grants one, to this export or to any that would clear up, so the last stage is used regardless.
    for (int attempt = 0; attempt < 3 && !lock_; ++attempt) {
        if (!stage_.empty()) {
            removeTree(stage_);
        }
        // Inside the folder, so that moving a file into place is a rename on one file system.
        QTemporaryDir stage(QString::fromStdString(pathText(folder_ / concat(stagePrefix, "XXXXXX"))));
        if (!stage.isValid()) {
            return stage.errorString().toStdString();
        }
        stage.setAutoRemove(false);
        stage_ = pathFromText(stage.path().toStdString());
        lock_ = claim(stage_);
    }
    return {};
}

StagedFolder::~StagedFolder() {
    removeLeftovers();
}

void StagedFolder::removeLeftovers() {
    std::error_code ignored;
    lock_.reset();
    if (!stage_.empty()) {
        removeTree(stage_);
    }
    for (; !madeFolders_.empty(); madeFolders_.pop_back()) {
        fs::remove(madeFolders_.back(), ignored);
    }
}

void StagedFolder::makeFolders(const fs::path& folder, std::error_code& error) {
    if (fs::is_directory(folder, error) || !folder.has_relative_path()) {
        return;
    }
    makeFolders(folder.parent_path(), error);
    if (!error && fs::create_directory(folder, error)) {
        madeFolders_.push_back(folder);
    }
}

void StagedFolder::add(const fs::path& relative, std::optional<std::string_view> contents) {
    std::error_code showsWhenWriting;
    fs::create_directories((root() / relative).parent_path(), showsWhenWriting);
    files_.push_back(relative);
    if (!contents) {
        return;
    }
    std::ofstream file(root() / relative, std::ios::binary);
    file << *contents;
    file.close();
    if (!file) {
        throw WorkError("write_failed", concat("Cannot write ", folder_ / relative, ". Check that its disk has room."));
    }
}

/// The old file is copied aside, not moved, so that its path never names nothing.
std::error_code StagedFolder::makeWay(const fs::path& relative) {
    const fs::path file = folder_ / relative, backup = stage_ / "old" / relative;
    std::error_code error, ignored;
    makeFolders(file.parent_path(), error);
    if (!error && fs::is_regular_file(file, ignored)) {
        fs::create_directories(backup.parent_path(), ignored);
        fs::copy_file(file, backup, error);
    }
    return error;
}

bool StagedFolder::restore(const fs::path& relative) {
    std::error_code error;
    if (const fs::path backup = stage_ / "old" / relative; fs::exists(backup, error)) {
        fs::rename(backup, folder_ / relative, error);
    } else {
        fs::remove(folder_ / relative, error);
    }
    return !error;
}

std::vector<fs::path> StagedFolder::commit() {
    std::vector<fs::path> placed;
    const auto require = [&](const std::error_code& error, const fs::path& relative) {
        if (!error) {
            return;
        }
        bool whole = true;
        for (std::size_t i = 0; i < placed.size(); ++i) {
            whole = restore(files_[i]) && whole;
        }
        if (!whole) {
            std::error_code ignored;
            fs::create_directory(stage_ / keepName, ignored);
        }
        const std::string state =
            whole ? "Nothing was changed." : concat("The old files are in ", std::exchange(stage_, {}) / "old", ".");
        throw WorkError("write_failed", concat("Cannot replace ", folder_ / relative, ": ", error.message(),
                                               ". Close any program that uses it, or choose another folder. ", state));
    };
    // All that takes time or room comes first, so that old and new files stand together for a few renames only.
    for (const fs::path& relative : files_) {
        require(makeWay(relative), relative);
    }
    for (const fs::path& relative : files_) {
        std::error_code error;
        fs::rename(root() / relative, folder_ / relative, error);
        require(error, relative);
        placed.push_back((folder_ / relative).make_preferred());
    }
    madeFolders_.clear();
    return placed;
}

} // namespace tw
