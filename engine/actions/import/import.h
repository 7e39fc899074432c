#pragma once

#include "engine/interchange/tuning_log.h"
#include "engine/study/trial_appender.h"

#include <functional>

namespace tw {

struct ImportRequest {
    /// Other tuners' logs, and studies to merge.
    std::vector<std::filesystem::path> files;
    /// It is created if it is missing.
    std::filesystem::path study;
    /// Goes on reading the logs as they are written, until it is cancelled.
    bool follow = false;
    /// In place of the device that a log names, with its target added if that differs from an earlier one's;
    /// or in place of a merged study's own machine.
    std::string device;
};

struct FileReport : TrialCounts, LogProblems {
    std::filesystem::path file;
    /// "study", or the name of a LogFormat. Empty until a record has been read.
    std::string format;
    /// Where a followed file ends in the middle of a record.
    std::optional<std::int64_t> unfinishedLine;
};

struct ImportReport {
    std::vector<FileReport> files;
    /// Of all the files' bytes.
    double fraction = 0;
    /// All has been read, and it waits for more.
    bool following = false;
    /// It ended before all had been read.
    bool cancelled = false;
    /// Whether a reader of the study finds trials in it by now.
    bool hasTrials = false;

    std::int64_t sum(std::int64_t FileReport::* count) const;
};

/// Such as "368 records (29 failed), 368 new".
std::string summaryText(const FileReport& report);

/// Is called several times a second, and returns false to cancel.
using ImportWatcher = std::function<bool(const ImportReport&)>;

/// Adds the files' trials that the study lacks. What was read before a cancel is kept, and importing again adds the
/// rest. Throws InputError, with the study unchanged, if one of the files is neither a log nor a study.
ImportReport importFiles(const ImportRequest& request, const ImportWatcher& watcher = {});

} // namespace tw
