#pragma once

#include "engine/actions/import/import.h"
#include "engine/interchange/log_reader.h"
#include "engine/study/trial_appender.h"

namespace tw {

/// One log on its way into a study. It becomes one run for each device that it names.
class LogImport {
public:
    /// A device that is given names the machine, in place of the log's own name for it.
    LogImport(TrialAppender& trials, FileReport& report, std::string device);

    /// False at the file's present end.
    bool readSome();
    double bytesRead() const { return static_cast<double>(reader_->stream().bytesRead()); }

    /// As readSome(), but starts over if the file was rewritten, and waits while it is missing or no log.
    bool readNews();

    void finish();

    /// Stores how long the other tuner took so far, and the state of the import.
    void updateRuns(RunState state);

private:
    struct DeviceRun {
        /// Its id is zero until it has a trial that the study lacked.
        Run stored;
        std::uint64_t key = 0;
        /// Unix times of its first and last records.
        double first = 0;
        double last = 0;
        bool changed = false;
    };

    struct DeviceTask {
        Task task;
        DeviceRun* run = nullptr;
        bool stored = false;
        /// The fastest trial that this import added.
        std::int64_t leader = 0;
        double leaderSeconds = 0;
    };

    void startOver();
    void takeRecord(const LogTask& task, LogRecord& record, std::string_view text);
    RunConditions conditionsOf(const LogTask& task);
    DeviceTask& placeOf(const LogTask& task, const TrialColumns& trial);

    TrialAppender& trials_;
    FileReport& report_;
    std::string fileName_;
    std::string device_;
    std::optional<LogReader> reader_;
    TrialKeys keys_;
    /// What stands for a device that the log does not name.
    std::string unnamedDevice_;
    /// With a given device: by the tool and the target.
    std::map<std::pair<std::string, std::string>, RunConditions> renamed_;
    /// By their conditions' key.
    std::map<std::uint64_t, DeviceRun> runs_;
    std::map<const LogTask*, DeviceTask> tasks_;
    bool rewritten_ = false;
    /// When the file was changed last, while it is no log.
    std::filesystem::file_time_type refusedVersion_;
};

} // namespace tw
