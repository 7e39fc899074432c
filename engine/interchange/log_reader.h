#pragma once

#include "engine/interchange/tuning_log.h"

#include <memory>

namespace tw {

/// Hears what a log holds, in the file's order.
class LogListener {
public:
    virtual ~LogListener() = default;

    /// The task lasts as long as the reader. The record's trial names no task, and may be moved from. The text is the
    /// record as its tool wrote it.
    virtual void onRecord(const LogTask& task, LogRecord& record, std::string_view text) = 0;
    virtual void onDamage(const DamagedLine& /*damage*/) {}
    virtual void onNotice(const std::string& /*notice*/) {}
};

/// Reads another tuner's log of any size, or one that is still being written. The format is told by content.
class LogReader {
public:
    /// Throws InputError if the file cannot be read.
    LogReader(const std::filesystem::path& path, LogListener& listener);
    LogReader(const LogReader&) = delete;
    LogReader& operator=(const LogReader&) = delete;
    ~LogReader();

    /// Reads the next piece. False at the file's present end, where a half-written record waits for its rest.
    /// Throws InputError once the file has proved to be no log.
    bool readSome();

    /// The line on which a record starts that still lacks its end.
    std::optional<std::int64_t> unfinishedLine();

    /// Takes the present end for the end, so a half-written record is damage.
    /// Throws InputError if the file had no sound record.
    void finish();

    /// For a file that may grow: throws InputError if it has whole lines, and nothing that a tuner writes.
    void requireLogSoFar() const;

    /// Whether the format is known by now.
    bool isRecognised() const;

    /// Whether what was read is no longer the start of the file. Only a new reader can then go on.
    bool wasRewritten() const;

    std::uintmax_t bytesRead() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

/// The path itself, unless it is the folder or the workload file of a MetaSchedule database.
std::filesystem::path recordsFileOf(const std::filesystem::path& path);

} // namespace tw
