#pragma once

#include "engine/actions/import/import.h"
#include "engine/interchange/log_reader.h"
#include "engine/study/trial_appender.h"

namespace tw {

/// Throws InputError unless the file has a sound record, or may yet come to have one. Reads no further than that.
void requireLog(const std::filesystem::path& file, bool mayGrow);

/// One log on its way into a study. It becomes one run for each device that it names.
class LogImport : private LogListener {
public:
    /// A device that is given names the machine, in place of the log's own name for it.
    LogImport(TrialAppender& trials, FileReport& report, std::string device);

    /// False at the file's present end.
    bool readSome();
    double bytesRead() const { return static_cast<double>(reader_->bytesRead()); }

    /// As readSome(), but starts over if the file was rewritten, and waits while it is missing or no log.
    bool readNews();

    void finish();

    /// Stores how long the other tuner took so far, and the state of the import.
    void updateRuns(RunState state);

private:
    struct DeviceRun {
        RunConditions conditions;
        std::uint64_t key = 0;
        /// Zero until it has a trial that the study lacked.
        std::int64_t id = 0;
        std::int64_t workload = 0;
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

    void onRecord(const LogTask& task, LogRecord& record, std::string_view text) override;
    void onDamage(const DamagedLine& damage) override;
    void onNotice(const std::string& notice) override;

    void startOver();
    RunConditions conditionsOf(const LogTask& task);
    DeviceTask& placeOf(const LogTask& task, const StoredTrial& trial);
    void storeRun(DeviceRun& run);
    void storeTask(DeviceTask& place, const LogTask& task);
    void keepLineIfLeading(DeviceTask& place, std::int64_t trial, double seconds, std::string_view line);

    TrialAppender& trials_;
    FileReport& report_;
    std::string fileName_;
    std::string device_;
    std::unique_ptr<LogReader> reader_;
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
