#pragma once

#include "engine/interchange/output_file.h"
#include "engine/trial/task.h"
#include "engine/trial/trial.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Trials as JSON and CSV, for files and for the command line. Bytes that are not UTF-8 become U+FFFD.
namespace tw {

struct TrialRow {
    Trial trial;
    /// Its task's, for one call.
    std::optional<std::int64_t> flop;
    /// Why the result no longer holds. Only rows that have a reason have the field.
    std::string stale;
    /// An imported log's own numbers. Only rows that have some have the field, and only in JSON.
    std::vector<std::pair<std::string, double>> metrics;
    /// Its task's. With one, the trial needs its facts, which hold the time.
    std::optional<Unit> reportedUnit;
};

TrialRow rowOf(Trial trial, const Task& task, std::string stale = {});

std::map<std::string, Task> tasksById(const std::vector<Task>& tasks);

/// The winner for one task, device and thread count.
struct BestRow {
    TrialRow row;
    std::string spec;
    /// Over the baseline; nothing if that failed.
    std::optional<double> speedup;
    /// Half the width of the speedup's error bar; nothing if the two were not timed again side by side.
    std::optional<double> speedupError;
    /// Such as "no gain found".
    std::string verdict;
};

/// An array with one row on each line, and a newline at its end.
std::string jsonOf(const std::vector<TrialRow>& rows);
std::string jsonOf(const std::vector<BestRow>& rows);

/// RFC 4180 with a header line: the JSON's fields, and a column "config.KNOB" for each knob.
/// Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csvOf(const std::vector<BestRow>& rows);

/// Hands over rows one by one, and the same ones each time that it is called.
template <typename Row>
using RowSource = std::function<void(const std::function<void(const Row&)>&)>;

/// The same texts, in memory that does not grow with the number of rows.
void writeJson(const RowSource<TrialRow>& rows, const TextSink& write);
void writeCsv(const RowSource<TrialRow>& rows, const TextSink& write);

} // namespace tw
