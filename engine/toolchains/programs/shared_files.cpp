#include "engine/toolchains/programs/shared_files.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/toolchains/files.h"
#include "engine/toolchains/programs/program_build.h"

#include <QDateTime>
#include <QFileInfo>
#include <QStandardPaths>
#include <QUuid>

#include <algorithm>
#include <chrono>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Through Qt, since MinGW's own library gives whole seconds.
std::optional<qint64> dateOfFile(const fs::path& file) {
    const QFileInfo info(QString::fromStdString(pathText(file)));
    return info.isFile() ? std::optional(info.lastModified().toMSecsSinceEpoch()) : std::nullopt;
}

Words checkedWords(const ProgramCommands& program) {
    Words words = program.check;
    words.push_back(program.same == "stdout" ? "" : program.same);
    return words;
}

fs::path ownerRecordOf(const ProgramCommands& program) {
    const QString cache = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
    return pathFromText(cache.toStdString()) / "tunewright" / "built" / shortHash(pathText(program.folder));
}

void recordOwner(const ProgramCommands& program, const std::string& token) {
    try {
        writeBytes(ownerRecordOf(program), token);
    } catch (const WorkError&) {
        // With no record, every run is built anew.
        removeTree(ownerRecordOf(program));
    }
}

/// Of the files in the program's folder, but for the study's, and of the one that is run. Nothing unless that is named
/// by a path, and the folder is small enough to go through.
std::optional<FileDates> datesOfProducts(const ProgramCommands& program, const fs::path& module) {
    constexpr std::size_t mostFiles = 20'000;
    FileDates dates = datesOfSharedFiles({program.run.front()}, program, module);
    if (dates.empty() || !pathFromText(program.run.front()).has_parent_path()) {
        return std::nullopt;
    }
    const std::string study = pathText(module.parent_path().replace_extension());
    std::error_code error;
    for (fs::recursive_directory_iterator entry(program.folder, error), end; !error && entry != end;
         entry.increment(error)) {
        if (dates.size() > mostFiles) {
            return std::nullopt;
        }
        if (std::error_code gone; !pathText(entry->path()).starts_with(study) && entry->is_regular_file(gone)) {
            dates[entry->path()] = dateOfFile(entry->path());
        }
    }
    return error ? std::nullopt : std::optional(dates);
}

} // namespace

FileDates datesOfSharedFiles(const Words& words, const ProgramCommands& program, const fs::path& module) {
    FileDates dates;
    for (const std::string& word : words) {
        // Such as --result=out.bin.
        const std::string name = word.starts_with('-') ? word.substr(word.find('=') + 1) : word;
        if (!name.empty() && !name.starts_with(pathText(module))) {
            const fs::path file = (program.folder / pathFromText(name)).lexically_normal();
            dates[file] = dateOfFile(file);
        }
    }
    return dates;
}

bool mayHaveBuiltSharedFile(const ProgramCommands& program, const fs::path& module, const FileDates& before,
                            qint64 startedAt) {
    const FileDates after = datesOfSharedFiles(program.run, program, module);
    // Another build may have left the same date a moment earlier. Some disks count in steps of two seconds.
    const auto isRecent = [&](const FileDates::value_type& file) {
        const std::optional<qint64> date = file.second;
        return date && std::abs(*date - startedAt) <= (*date % 1000 == 0 ? 2000 : 20);
    };
    return after != before || std::ranges::any_of(after, isRecent);
}

void SharedOutputs::beforeRun(const ProgramCommands& program, const fs::path& module) {
    for (const auto& [file, date] : datesOfSharedFiles({checkedWords(program).back()}, program, module)) {
        outputs_.insert(file);
    }
    for (const auto& [file, date] : datesOfSharedFiles(checkedWords(program), program, module)) {
        // Dates are coarse, so a quick run could leave the same one.
        if (std::error_code refused; date && outputs_.contains(file)) {
            fs::last_write_time(file,
                                std::min(fs::last_write_time(file, refused),
                                         fs::file_time_type::clock::now() - std::chrono::seconds(10)),
                                refused);
        }
    }
    before_ = datesOfSharedFiles(checkedWords(program), program, module);
}

void SharedOutputs::afterRun(const ProgramCommands& program, const fs::path& module) {
    for (const auto& [file, date] : datesOfSharedFiles(checkedWords(program), program, module)) {
        if (date != before_[file]) {
            outputs_.insert(file);
        } else if (outputs_.contains(file)) {
            throw ProgramFailure{
                Outcome{Status::WrongResult, Phase::Check,
                        concat("The program did not write ", file.filename(), ", which the check compares.")}};
        }
    }
}

bool InPlaceBuilds::holds(const ProgramCommands& program) const {
    return held_ == std::pair(program.build, program.environment) && bytesOfFile(ownerRecordOf(program)) == token_;
}

Outcome InPlaceBuilds::build(const ProgramCommands& program, const fs::path& module, double limitSeconds) {
    held_.reset();
    token_ = QUuid::createUuid().toString().toStdString();
    recordOwner(program, token_);
    const QString arguments =
        QString::fromStdString(join(program.build, "\n")).remove(QString::fromStdString(pathText(module)));
    const bool mustChangeSomething = arguments_ && arguments != *arguments_;
    const std::optional<FileDates> before = mustChangeSomething ? datesOfProducts(program, module) : std::nullopt;
    Outcome built = runBuild(program, limitSeconds);
    if (before && before == datesOfProducts(program, module)) {
        throw ProgramFailure{Outcome{Status::BuildError, Phase::Compile,
                                     "The build changed no file, so another config's program would be run; force it, "
                                     "as with make -B, or build in {dir}.",
                                     built.log}};
    }
    held_.emplace(program.build, program.environment);
    arguments_ = arguments;
    return built;
}

void InPlaceBuilds::disown(const ProgramCommands& program) {
    recordOwner(program, "");
}

} // namespace tw
