#include "ui/models/all_tasks.h"

#include "engine/base/text.h"
#include "engine/results/overall_gain.h"
#include "ui/models/study_data.h"

#include <algorithm>

namespace tw::ui {

bool timesAddUp(const StudyData& data) {
    return !data.conditions().imported() && tw::timesAddUp(transformed(data.tasks(), &TaskEntry::task));
}

std::optional<double> gainOfAllTasks(const StudyData& data) {
    const auto hasGain = [](const TaskEntry& task) { return task.best && task.best->lead().baseline; };
    if (data.tasks().empty() || !std::ranges::all_of(data.tasks(), hasGain)) {
        return std::nullopt;
    }
    const auto gainOfTask = [](const TaskEntry& task) {
        return TaskGain{task.task.count, *task.best->baselineSeconds(), task.best->lead().seconds};
    };
    return overallGain(transformed(data.tasks(), gainOfTask), timesAddUp(data), data.total().otherLayersSeconds);
}

} // namespace tw::ui
