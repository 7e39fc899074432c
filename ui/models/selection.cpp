#include "ui/models/selection.h"

#include <algorithm>

namespace tw::ui {

Selection::Selection(const StudyData* data, QObject* parent) : QObject(parent), data_(data) {
    connect(data, &StudyData::aboutToReset, this, [this] {
        trial_ = none;
        filter_ = {};
    });
}

void Selection::setFilter(const Filter& filter) {
    if (filter == filter_) {
        return;
    }
    filter_ = filter;
    if (trial_ != none && !accepts(data_->trials()[trial_])) {
        selectTrial(none);
    }
    emit filterChanged();
}

void Selection::selectTask(int task) {
    Filter filter = filter_;
    filter.task = task;
    setFilter(filter);
}

bool Selection::accepts(const TrialEntry& trial) const {
    const auto& [task, statuses, words] = filter_;
    return (task == none || trial.task == task) &&
           (statuses.empty() || std::find(statuses.begin(), statuses.end(), trial.status) != statuses.end()) &&
           std::all_of(words.begin(), words.end(),
                       [&](const QString& word) { return trial.details.contains(word, Qt::CaseInsensitive); });
}

int Selection::task() const {
    return data_->tasks().size() == 1 ? 0 : filter_.task;
}

void Selection::selectTrial(int trial) {
    if (trial != trial_) {
        trial_ = trial;
        emit trialChanged();
    }
}

} // namespace tw::ui
