#include "ui/session/study_reader.h"

#include <algorithm>
#include <set>

namespace tw::ui {

StudyReader::StudyReader(std::filesystem::path file, std::optional<RunConditions> conditions)
    : file_(std::move(file)), chosen_(std::move(conditions)) {}

Study& StudyReader::study() {
    return study_ ? *study_ : study_.emplace(file_);
}

void StudyReader::startOverIfNeeded(StudyUpdate& update) {
    TaskList list = study().taskList();
    const RunConditions conditions =
        chosen_.value_or(update.runs.empty() ? RunConditions() : update.runs.back().conditions);
    if (tasks_ == list.tasks && conditions == conditions_) {
        return;
    }
    tasks_ = list.tasks;
    conditions_ = conditions;
    lastTrial_ = 0;
    update.tasks = std::move(list);
    update.conditions = conditions;
    if (!update.runs.empty()) {
        update.workload = study().workload(update.runs.back().workload);
    }
}

StudyUpdate StudyReader::readNews(bool allBests) {
    const std::scoped_lock lock(mutex_);
    StudyUpdate update{.runs = study().runs(), .beingTuned = study().isBeingTuned()};
    if (!tasks_ || update.runs.size() != runStates_.size()) {
        startOverIfNeeded(update);
    }
    std::vector<RunState> runStates;
    std::map<std::int64_t, bool> runIsShown;
    for (const Run& run : update.runs) {
        runStates.push_back(run.state);
        runIsShown[run.id] = run.conditions == conditions_;
    }
    allBests = std::exchange(runStates_, runStates) != runStates || allBests;

    std::map<std::string, int> taskIndexes;
    for (int index = 0; index < std::ssize(*tasks_); ++index) {
        taskIndexes[(*tasks_)[index].id] = index;
    }
    std::set<int> touched;
    for (const Trial& trial : study().trials({.afterId = lastTrial_, .details = false})) {
        if (!runIsShown.contains(trial.run)) {
            break; // Its run began after we read the runs. The next call takes it.
        }
        lastTrial_ = trial.id;
        if (const auto task = taskIndexes.find(trial.task); runIsShown[trial.run] && task != taskIndexes.end()) {
            update.trials.push_back(entryOf(trial, (*tasks_)[task->second], task->second));
            touched.insert(task->second);
        }
    }
    for (int index = 0; index < std::ssize(*tasks_); ++index) {
        if (allBests || touched.contains(index)) {
            if (auto best = study().best((*tasks_)[index], conditions_)) {
                update.bests.push_back(std::move(*best));
            }
        }
    }
    return update;
}

std::optional<Trial> StudyReader::readTrial(std::int64_t id) {
    const std::scoped_lock lock(mutex_);
    return study().trial(id);
}

} // namespace tw::ui
