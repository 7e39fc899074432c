#pragma once

#include <optional>

// What can be said of all of a study's tasks as one.
namespace tw::ui {

class StudyData;

/// Whether a sum of their times means anything. Another tuner's log does not say how often each task runs.
bool timesAddUp(const StudyData& data);

/// That of the sum, or else the geometric mean. Nothing until every task has a leader and a baseline.
std::optional<double> gainOfAllTasks(const StudyData& data);

} // namespace tw::ui
