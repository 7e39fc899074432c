#pragma once

#include "engine/interchange/reading/log_text.h"
#include "engine/interchange/tuning_log.h"

#include <functional>
#include <memory>

// The two ways in which records lie in a file: one on each line, or as the entries of one JSON document.
namespace tw {

class RecordReader;

/// No tool writes a record or a header of this size, and waiting for its end would take any amount of memory.
inline constexpr std::size_t longestRecord = std::size_t{16} << 20;

/// The task lasts as long as the reader. The record's trial names no task, and may be moved from. The text is the
/// record as its tool wrote it.
using RecordHandler = std::function<void(const LogTask& task, LogRecord& record, std::string_view text)>;

/// A log that is being read, and where its findings go.
struct OpenLog {
    std::filesystem::path file;
    LogProblems& problems;
    RecordHandler onRecord;
    LogText text = {};
    bool recognised = false;
    bool hasRecords = false;
};

class LogLayout {
public:
    virtual ~LogLayout() = default;

    /// Takes every record that the text holds whole, and the rest too if it has ended.
    virtual void walk() = 0;
};

/// From the start of a file; null until enough of it is there. Throws InputError for a damaged header.
std::unique_ptr<LogLayout> layoutOf(OpenLog& log);

std::unique_ptr<LogLayout> lineLayout(OpenLog& log);

/// `keyed` if the entries are the members of an object.
std::unique_ptr<LogLayout> documentLayout(OpenLog& log, std::unique_ptr<RecordReader> reader, bool keyed);

} // namespace tw
