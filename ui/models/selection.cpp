#include "ui/models/selection.h"

#include <algorithm>

#include "engine/base/text.h"

namespace tw::ui {
namespace {

bool settingHolds(const QString& setting, const QString& word) {
    const bool namesNumber = word.contains('=') && word.back().isDigit();
    return namesNumber ? setting.endsWith(word, Qt::CaseInsensitive) : setting.contains(word, Qt::CaseInsensitive);
}

} // namespace

Selection::Selection(const StudyData* data, QObject* parent) : QObject(parent), data_(data) {
    connect(data, &StudyData::aboutToReset, this, [this] {
        trial_ = none;
        compared_ = none;
        filter_ = {};
        matches_.clear();
    });
    // Connected before any view is, so that the views ask about new trials only after this.
    connect(data, &StudyData::trialsAdded, this, &Selection::matchWords);
}

void Selection::setFilter(const Filter& filter) {
    if (filter == filter_) {
        return;
    }
    filter_ = filter;
    matches_.assign(filter_.words.size(), {});
    matchWords();
    if (trial_ != none && !accepts(data_->trials()[trial_])) {
        selectTrial(none);
    }
    emit filterChanged();
}

void Selection::selectTask(int task) {
    Filter filter = filter_;
    if (std::exchange(filter.task, task) != task) {
        filter.subset.reset();
    }
    setFilter(filter);
}

void Selection::setSubset(std::optional<Subset> subset) {
    Filter filter = filter_;
    filter.subset = std::move(subset);
    setFilter(filter);
}

void Selection::matchWords() {
    const PackedTrials& packed = data_->packed();
    for (int index = 0; index < std::ssize(matches_); ++index) {
        const QString& word = filter_.words.at(index);
        auto& [settings, messages] = matches_[index];
        while (settings.size() < packed.settings.size()) {
            settings.push_back(settingHolds(qtText(packed.settings[settings.size()].text), word));
        }
        while (messages.size() < packed.messages.size()) {
            messages.push_back(qtText(packed.messages[messages.size()]).contains(word, Qt::CaseInsensitive));
        }
    }
}

bool Selection::hasWords(const TrialEntry& trial) const {
    return std::ranges::all_of(matches_, [&](const Matches& word) {
        return word.messages[trial.message] || std::ranges::any_of(data_->packed().settingsOf(trial),
                                                                   [&](std::uint32_t id) { return word.settings[id]; });
    });
}

bool Selection::acceptsApartFromSubset(const TrialEntry& trial) const {
    return (filter_.task == none || trial.task == filter_.task) &&
           (filter_.statuses.empty() || std::ranges::find(filter_.statuses, trial.status) != filter_.statuses.end()) &&
           (matches_.empty() || hasWords(trial));
}

bool Selection::accepts(const TrialEntry& trial) const {
    return acceptsApartFromSubset(trial) &&
           (!filter_.subset || std::ranges::binary_search(filter_.subset->ids, trial.id));
}

std::vector<int> Selection::filteredTrials(int first) const {
    std::vector<int> accepted;
    for (int trial = first; trial < std::ssize(data_->trials()); ++trial) {
        if (accepts(data_->trials()[trial])) {
            accepted.push_back(trial);
        }
    }
    return accepted;
}

std::vector<std::int64_t> Selection::filteredIds() const {
    return transformed(filteredTrials(), [this](int trial) { return data_->trials()[trial].id; });
}

QString Selection::filterText() const {
    QStringList parts;
    if (filter_.task != none && data_->tasks().size() > 1) {
        parts << data_->tasks()[filter_.task].name.title;
    }
    if (!filter_.statuses.empty()) {
        parts << (filter_.statuses.size() == 1 ? statusText(filter_.statuses.front()) : "any failure");
    }
    if (filter_.subset) {
        parts << filter_.subset->title;
    }
    return (parts + filter_.words).join(", ");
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

void Selection::revealTrial(int trial) {
    if (trial != none && !accepts(data_->trials()[trial])) {
        setFilter({.task = filter_.task == none ? none : data_->trials()[trial].task});
    }
    selectTrial(trial);
}

void Selection::compareWith(int trial) {
    if (std::exchange(compared_, trial) != trial) {
        emit comparedTrialChanged();
    }
}

} // namespace tw::ui
