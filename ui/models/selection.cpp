#include "ui/models/selection.h"

#include "engine/actions/trial_query.h"
#include "engine/base/text.h"
#include "ui/session/background.h"

#include <algorithm>
#include <functional>

namespace tw::ui {

/// One thread at a time uses it.
struct Selection::Sieve {
    enum class Answer : std::uint8_t { Hidden, OutsideSubset, Accepted };

    Filter filter;
    TrialMatcher matcher;
    std::vector<Answer> answers;
    GrowingList<int> accepted;

    Sieve() = default;

    /// Throws InputError for a bad condition.
    Sieve(Filter wanted, std::vector<Task> tasks, const PackedTrials& trials)
        : filter(std::move(wanted)),
          matcher({transformed(filter.words, &QString::toStdString), filter.condition.toStdString()}, std::move(tasks),
                  trials) {}

    Answer answerAt(std::size_t position) const {
        return position < answers.size() ? answers[position] : Answer::Hidden;
    }

    Answer answerFor(const PackedTrials& trials, const TrialEntry& trial) {
        if ((filter.task != none && trial.task != filter.task) ||
            (!filter.statuses.empty() && std::ranges::find(filter.statuses, trial.status) == filter.statuses.end()) ||
            !matcher.matches(trials, trial)) {
            return Answer::Hidden;
        }
        return !filter.subset || std::ranges::binary_search(filter.subset->ids, trial.id) ? Answer::Accepted
                                                                                          : Answer::OutsideSubset;
    }

    /// Takes in the trials that it has not seen.
    void extend(const PackedTrials& trials, const std::function<bool()>& abandoned = {}) {
        for (std::size_t at = answers.size(); at < trials.entries.size() && !(abandoned && abandoned()); ++at) {
            answers.push_back(answerFor(trials, trials.entries[at]));
            if (answers.back() == Answer::Accepted) {
                accepted.add(static_cast<int>(at));
            }
        }
    }
};

Selection::Selection(const StudyData* data, QObject* parent)
    : QObject(parent), data_(data), sieve_(std::make_shared<Sieve>()) {
    sieve_->extend(data->packed());
    connect(data, &StudyData::aboutToReset, this, &Selection::startOver);
    // Connected before any view is, so that the views ask about new trials only after this.
    connect(data, &StudyData::trialsAdded, this, [this] { sieve_->extend(data_->packed()); });
}

void Selection::startOver() {
    sifting_.abandon();
    busy_ = false;
    trial_ = none;
    compared_ = none;
    filter_ = {};
    sieve_ = std::make_shared<Sieve>();
}

void Selection::setFilter(const Filter& filter) {
    if (filter == filter_) {
        return;
    }
    std::shared_ptr<Sieve> sieve;
    try {
        sieve = std::make_shared<Sieve>(filter, transformed(data_->tasks(), &TaskEntry::task), data_->packed());
    } catch (const InputError& error) {
        refuse(filter, qtText(error.what()));
        return;
    }
    filter_ = filter;
    sifting_.abandon();
    sift(sieve);
}

void Selection::sift(const std::shared_ptr<Sieve>& sieve) {
    if (data_->trials().size() - sieve->answers.size() <= mostAtOnce) {
        sieve->extend(data_->packed());
        adopt(sieve);
        return;
    }
    runInBackground(
        sifting_.context(),
        [sieve, trials = data_->packed(), abandoned = sifting_.isAbandoned()] { sieve->extend(trials, abandoned); },
        [this, sieve] { sift(sieve); }, [this](const QString& problem) { giveUp(problem); });
    if (!std::exchange(busy_, true)) {
        emit busyChanged();
    }
}

void Selection::adopt(const std::shared_ptr<Sieve>& sieve) {
    try {
        if (sieve->filter.condition != sieve_->filter.condition) {
            sieve->matcher.requireSense();
        }
    } catch (const InputError& error) {
        giveUp(qtText(error.what()));
        return;
    }
    sieve_ = sieve;
    const bool wasBusy = std::exchange(busy_, false);
    if (trial_ != none && !accepts(data_->trials()[trial_])) {
        selectTrial(none);
    }
    emit filterChanged();
    if (wasBusy) {
        emit busyChanged();
    }
}

void Selection::refuse(Filter refused, const QString& reason) {
    if (refused.words == filter_.words && refused.condition == filter_.condition) {
        // New trials have made the last good one bad.
        refused.words.clear();
        refused.condition.clear();
    } else {
        refused.words = filter_.words;
        refused.condition = filter_.condition;
    }
    emit filterRefused(reason);
    setFilter(refused);
}

void Selection::giveUp(const QString& reason) {
    busy_ = false;
    refuse(std::exchange(filter_, sieve_->filter), reason);
    emit busyChanged();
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

std::size_t Selection::positionOf(const TrialEntry& trial) const {
    const GrowingList<TrialEntry>& all = data_->packed().entries;
    const bool isCopy = std::less()(&trial, all.begin()) || !std::less()(&trial, all.end());
    return static_cast<std::size_t>(isCopy ? data_->indexOfTrial(trial.id) : &trial - all.begin());
}

bool Selection::acceptsApartFromSubset(const TrialEntry& trial) const {
    return sieve_->answerAt(positionOf(trial)) != Sieve::Answer::Hidden;
}

bool Selection::accepts(const TrialEntry& trial) const {
    return sieve_->answerAt(positionOf(trial)) == Sieve::Answer::Accepted;
}

const GrowingList<int>& Selection::accepted() const {
    return sieve_->accepted;
}

std::vector<int> Selection::filteredTrials(int first) const {
    return {std::ranges::lower_bound(accepted(), first), accepted().end()};
}

std::vector<std::int64_t> Selection::filteredIds() const {
    return transformed(accepted(), [this](int trial) { return data_->trials()[trial].id; });
}

std::vector<std::int64_t> Selection::idsUnder(const Filter& filter, const Task& task, const PackedTrials& trials) {
    try {
        Sieve sieve(filter, {task}, trials);
        sieve.filter.task = none;
        sieve.extend(trials);
        return transformed(sieve.accepted, [&](int trial) { return trials.entries[trial].id; });
    } catch (const InputError&) {
        return {};
    }
}

QString Selection::filterText() const {
    const Filter& shown = sieve_->filter;
    QStringList parts;
    if (shown.task != none && data_->tasks().size() > 1) {
        parts << data_->tasks()[shown.task].name.title;
    }
    if (!shown.statuses.empty()) {
        parts << (shown.statuses.size() == 1 ? statusText(shown.statuses.front()) : "any failure");
    }
    if (shown.subset) {
        parts << shown.subset->title;
    }
    if (!shown.condition.isEmpty()) {
        parts << shown.condition;
    }
    return (parts + shown.words).join(", ");
}

int Selection::task() const {
    return data_->tasks().size() == 1 ? 0 : sieve_->filter.task;
}

void Selection::selectTrial(int trial) {
    if (trial != trial_) {
        trial_ = trial;
        emit trialChanged();
    }
}

void Selection::revealTrial(int trial) {
    // What a filter that is under way will hide is not known yet.
    if (trial != none && (busy_ || !accepts(data_->trials()[trial]))) {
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
