#include "engine/actions/import/import.h"

#include "engine/actions/import/log_import.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/study/study_file.h"
#include "engine/study/study_merge.h"
#include "engine/study/trial_scan.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace tw {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto reportPace = 100ms;
constexpr auto followPace = 200ms;
/// Each commit writes much of the index again, so a long import makes few. The first comes early, for the window.
constexpr auto firstCommit = 200ms;
constexpr auto commitPace = 3s;

double sizeOf(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    return error ? 0 : static_cast<double>(size);
}

/// The files to read, each once. Throws InputError for any that cannot be imported.
std::vector<fs::path> checkedFiles(const ImportRequest& request) {
    if (request.files.empty()) {
        throw InputError("usage", "No file is named; give a log or a study to import.");
    }
    std::vector<fs::path> files;
    for (const fs::path& given : request.files) {
        std::error_code error;
        const bool pipe = fs::is_fifo(given, error);
        const fs::path file = pipe || given.empty() ? given : resolvedPath(recordsFileOf(given));
        if (file == resolvedPath(request.study)) {
            throw InputError("bad_option", concat("'", given, "' cannot be imported into itself; name another study."));
        }
        if (request.follow && (pipe || Study::isStudy(file))) {
            throw InputError("bad_option", {"'", given,
                                            "' is no log file, so it cannot be followed; import it "
                                            "without ",
                                            theOption("follow"), "."});
        }
        if (Study::isStudy(file)) {
            Study(file).runs();
        } else if (!pipe) {
            LogProblems problems;
            LogReader(file, problems).requireLog(request.follow);
        }
        if (std::ranges::count(files, file) == 0) {
            files.push_back(file);
        }
    }
    return files;
}

class Import {
public:
    Import(const ImportRequest& request, const std::vector<fs::path>& files, const ImportWatcher& watcher)
        : request_(request), watcher_(watcher), study_(request.study), trials_(study_) {
        for (const fs::path& file : files) {
            report_.files.emplace_back().file = file;
            totalBytes_ += sizeOf(file);
        }
    }

    ImportReport run() {
        for (FileReport& file : report_.files) {
            if (!report_.cancelled) {
                Study::isStudy(file.file) ? merge(file) : read(file);
                doneBytes_ += sizeOf(file.file);
            }
        }
        report_.fraction = report_.cancelled ? report_.fraction : 1;
        if (request_.follow && !report_.cancelled) {
            follow();
        }
        closeLogs();
        commit();
        return report_;
    }

private:
    void merge(FileReport& file) {
        file.format = "study";
        mergeStudy(Study(file.file), trials_, file, request_.device,
                   [&](double done) { return carryOn(done * sizeOf(file.file)); });
    }

    void read(FileReport& file) {
        LogImport& log = *logs_.emplace_back(std::make_unique<LogImport>(trials_, file, request_.device));
        while (log.readSome() && carryOn(log.bytesRead())) {
        }
        if (!request_.follow) {
            if (!report_.cancelled) {
                log.finish();
            }
            closeLogs();
        }
    }

    void follow() {
        report_.following = true;
        for (commit(); !watcher_ || watcher_(report_); commit()) {
            std::this_thread::sleep_for(followPace);
            for (const auto& log : logs_) {
                // A long rereading is cut into turns, so that it can be watched and cancelled.
                const auto turnEnd = Clock::now() + 1s;
                while (log->readNews() && Clock::now() < turnEnd) {
                }
            }
        }
        report_.following = false;
    }

    bool carryOn(double bytesOfFile) {
        const auto now = Clock::now();
        if (now >= nextCommit_) {
            commit();
            nextCommit_ = Clock::now() + commitPace;
        }
        if (watcher_ && now >= nextReport_) {
            nextReport_ = now + reportPace;
            report_.fraction = totalBytes_ > 0 ? std::min(1.0, (doneBytes_ + bytesOfFile) / totalBytes_) : 0;
            report_.cancelled = !watcher_(report_);
        }
        return !report_.cancelled;
    }

    void commit() {
        for (const auto& log : logs_) {
            log->updateRuns(RunState::Running);
        }
        trials_.commit();
        report_.hasTrials = lastTrialId(study_) > 0;
    }

    void closeLogs() {
        for (const auto& log : logs_) {
            log->updateRuns(report_.cancelled ? RunState::Stopped : RunState::Finished);
        }
        logs_.clear();
    }

    const ImportRequest& request_;
    const ImportWatcher& watcher_;
    StudyWriter study_;
    TrialAppender trials_;
    ImportReport report_;
    /// Those that are being read or followed.
    std::vector<std::unique_ptr<LogImport>> logs_;
    double totalBytes_ = 0;
    double doneBytes_ = 0;
    Clock::time_point nextCommit_ = Clock::now() + firstCommit;
    Clock::time_point nextReport_ = Clock::now();
};

} // namespace

std::int64_t ImportReport::sum(std::int64_t FileReport::* count) const {
    std::int64_t total = 0;
    for (const FileReport& file : files) {
        total += file.*count;
    }
    return total;
}

std::string summaryText(const FileReport& report) {
    const bool allFailed = report.records > 0 && report.failures == report.records;
    return concat(countText(report.records, report.format == "study" ? "trial" : "record"), " (",
                  allFailed ? "all" : concat(report.failures), " failed), ", report.added, " new");
}

ImportReport importFiles(const ImportRequest& request, const ImportWatcher& watcher) {
    const std::vector<fs::path> files = checkedFiles(request);
    return Import(request, files, watcher).run();
}

} // namespace tw
