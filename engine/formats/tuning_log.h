#pragma once

#include "engine/task/trial.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

enum class LogFormat { AutoTvm, KernelTuner };

struct LogTask {
    /// Matches [a-z0-9_]+, and follows from the other fields.
    std::string id;
    /// The template or the kernel, such as "conv2d_NCHWc.x86".
    std::string name;
    /// The template's arguments or the problem size, as JSON.
    std::string arguments;
    /// The target or the device's name.
    std::string target;
    /// For one call, where the operator is known.
    std::optional<std::int64_t> flop;
};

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

/// What another tuner wrote, in the file's order.
struct TuningLog {
    LogFormat format = LogFormat::AutoTvm;
    std::vector<LogTask> tasks;
    std::vector<LogRecord> records;
    /// What could not be read. Tell the user.
    std::vector<DamagedLine> damaged;
};

/// Reads an AutoTVM log or a Kernel Tuner cache, told apart by content: gzipped or not, UTF-8 or UTF-16.
/// Throws InputError if the file is unreadable, of neither format, or without one sound record.
TuningLog readTuningLog(const std::filesystem::path& path);

/// The trials of the task with this id or name, or with an empty `task` those of the log's only task.
/// Throws InputError, listing the tasks, if that is not exactly one.
std::vector<Trial> trialsOf(const TuningLog& log, std::string_view task = {});

} // namespace tw
