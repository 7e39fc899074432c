#include "engine/deploy/staged_folder.h"

#include "engine/task/error.h"
#include "engine/task/text.h"

#include <QTemporaryDir>

#include <fstream>
#include <utility>

namespace tw {

namespace fs = std::filesystem;

StagedFolder::StagedFolder(const fs::path& folder) : folder_(folder) {
    std::error_code error;
    makeFolders(folder, error);
    // Inside the folder, so that moving a file into place is a rename on one file system.
    QTemporaryDir stage(QString::fromStdString(pathText(folder / ".tunewright-export-XXXXXX")));
    if (error || !stage.isValid()) {
        removeLeftovers();
        throw InputError("unwritable_output",
                         concat("Cannot write to the folder ", folder, ": ",
                                error ? error.message() : stage.errorString().toStdString(), ". Choose another."));
    }
    stage.setAutoRemove(false);
    stage_ = pathFromText(stage.path().toStdString());
}

StagedFolder::~StagedFolder() {
    removeLeftovers();
}

void StagedFolder::removeLeftovers() {
    std::error_code ignored;
    if (!stage_.empty()) {
        fs::remove_all(stage_, ignored);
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

fs::path StagedFolder::add(const fs::path& relative) {
    fs::path staged = stage_ / "new" / relative;
    // A failure here shows when the file is written.
    std::error_code ignored;
    fs::create_directories(staged.parent_path(), ignored);
    files_.push_back(relative);
    return staged;
}

void StagedFolder::add(const fs::path& relative, std::string_view contents) {
    std::ofstream file(add(relative), std::ios::binary);
    file << contents;
    file.close();
    if (!file) {
        throw WorkError("write_failed", concat("Cannot write ", folder_ / relative, ". Check that its disk has room."));
    }
}

/// The old file is copied aside, not moved, so that its path never names nothing.
std::error_code StagedFolder::replace(const fs::path& relative) {
    const fs::path file = folder_ / relative, backup = stage_ / "old" / relative;
    std::error_code error, ignored;
    makeFolders(file.parent_path(), error);
    if (!error && fs::is_regular_file(file, ignored)) {
        fs::create_directories(backup.parent_path(), ignored);
        fs::copy_file(file, backup, error);
    }
    if (!error) {
        fs::rename(stage_ / "new" / relative, file, error);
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
    for (const fs::path& relative : files_) {
        if (const std::error_code error = replace(relative)) {
            bool whole = true;
            for (std::size_t i = 0; i < placed.size(); ++i) {
                whole = restore(files_[i]) && whole;
            }
            const std::string state = whole ? "Nothing was changed."
                                            : concat("The old files are in ", std::exchange(stage_, {}) / "old", ".");
            throw WorkError("write_failed",
                            concat("Cannot replace ", folder_ / relative, ": ", error.message(),
                                   ". Close any program that uses it, or choose another folder. ", state));
        }
        placed.push_back((folder_ / relative).make_preferred());
    }
    madeFolders_.clear();
    return placed;
}

} // namespace tw
