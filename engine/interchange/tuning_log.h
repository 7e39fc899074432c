#pragma once

#include "engine/trial/task.h"
#include "engine/trial/trial.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

struct LogTask {
    /// Matches [a-z0-9_]+, and follows from the name, the arguments and the target.
    std::string id;
    /// The name of a LogFormat.
    std::string_view format;
    /// The template or the kernel, such as "conv2d_NCHWc.x86".
    std::string name;
    /// The template's arguments or the problem size, as JSON.
    std::string arguments;
    /// The target or the device's name.
    std::string target;
    /// For one call, where the operator is known.
    std::optional<std::int64_t> flop;
    /// Ours that computes the same, if there is one.
    std::optional<Operator> counterpart;
    /// Whether a study keeps the text of its fastest record, for its tuner to load again.
    bool keepsBestRecord = false;
};

/// The task as a study holds it: the same on every device.
Task studyTaskOf(const LogTask& task);

struct LogRecord {
    /// Where it starts, from 1.
    std::int64_t line = 0;
    /// Its `task` is a LogTask's id, and its `seconds` the mean that the tool reported.
    Trial trial;
};

struct DamagedLine {
    std::int64_t line = 0;
    std::string reason;
};

/// What to tell the user of a log.
struct LogProblems {
    std::int64_t damagedCount = 0;
    /// The first of them.
    std::vector<DamagedLine> damaged;
    std::size_t mostListed = 1000;
    std::vector<std::string> notices;

    void addDamage(std::int64_t line, std::string reason);
    /// Each is kept once.
    void addNotice(const std::string& notice);
};

/// What another tuner wrote, in the file's order.
struct TuningLog : LogProblems {
    std::vector<LogTask> tasks;
    std::vector<LogRecord> records;
};

/// Reads a whole log into memory, with a LogReader. Throws InputError if the file is unreadable, of no known format,
/// or without one sound record.
TuningLog readTuningLog(const std::filesystem::path& path);

/// Whether it starts like another tuner's log, or at least is named like one. Reads little and never throws.
bool isTuningLog(const std::filesystem::path& path);

/// The trials of the task with this id or name, or with an empty `task` those of the log's only task.
/// Throws InputError, listing the tasks, if that is not exactly one.
std::vector<Trial> trialsOf(const TuningLog& log, std::string_view task = {});

} // namespace tw
