#pragma once

#include "engine/base/qt/text_stream.h"
#include "engine/interchange/reading/log_layouts.h"

#include <QTemporaryFile>

namespace tw {

/// Reads another tuner's log of any size, or one that is still being written. The format is told by content.
class LogReader {
public:
    /// Throws InputError if the file cannot be read.
    LogReader(const std::filesystem::path& path, LogProblems& problems, RecordHandler onRecord = {});

    /// Reads the next piece. False at the file's present end, where a half-written record waits for its rest.
    /// Throws InputError once the file has proved to be no log.
    bool readSome();

    /// The line on which a record starts that still lacks its end.
    std::optional<std::int64_t> unfinishedLine();

    /// Reads the rest and takes the present end for the end, so a half-written record is damage.
    /// Throws InputError if the file had no sound record.
    void readAll();

    /// Throws InputError unless the file has a sound record, or may yet come to have one. Reads no further than that.
    void requireLog(bool mayGrow);

    /// Whether the format is known by now.
    bool isRecognised() const { return log_.recognised; }

    const TextStream& stream() const { return stream_; }

private:
    void walk();
    [[noreturn]] void refuse() const;

    std::filesystem::path path_;
    /// Of a pipe, which cannot be read twice as a header at its end would need.
    QTemporaryFile copy_;
    OpenLog log_;
    TextStream stream_;
    std::string opening_;
    std::unique_ptr<LogLayout> layout_;
};

/// The path itself, unless it is the folder or the workload file of a MetaSchedule database.
std::filesystem::path recordsFileOf(const std::filesystem::path& path);

} // namespace tw
