#include "ui/analysis/subject.h"

#include "engine/base/text.h"
#include "ui/plots/history_plot.h"
#include "ui/session/study_controller.h"

#include <algorithm>

namespace tw::ui {

Subject::Subject(StudyController* controller, QObject* parent) : QObject(parent), controller_(controller) {
    chooseTask();
    connect(&data(), &StudyData::wasReset, this, [this] {
        task_ = Selection::none;
        reader_.reset();
        emit replaced();
    });
    connect(&data(), &StudyData::changed, this, [this] { chooseTask() ? emit replaced() : emit grew(); });
    connect(&selection(), &Selection::filterChanged, this, [this] { chooseTask() ? emit replaced() : emit changed(); });
    connect(&selection(), &Selection::trialChanged, this, [this] {
        if (chooseTask()) {
            emit replaced();
        }
    });
    connect(controller, &StudyController::runEnded, this, &Subject::changed);
}

const StudyData& Subject::data() const {
    return *controller_->data();
}

Selection& Subject::selection() const {
    return *controller_->selection();
}

bool Subject::chooseTask() {
    const std::vector<TaskEntry>& tasks = data().tasks();
    int task = selection().task();
    if (task == Selection::none) {
        task = selection().trial() == Selection::none ? task_ : data().trials()[selection().trial()].task;
    }
    if (task == Selection::none && !data().trials().empty()) {
        const auto weightOf = [](const TaskEntry& one) {
            return std::tuple(!one.trials.empty(), one.share, one.trials.size());
        };
        task = static_cast<int>(std::ranges::max_element(tasks, {}, weightOf) - tasks.begin());
    }
    reader_ = task == task_ ? reader_ : nullptr;
    return std::exchange(task_, task) != task;
}

bool Subject::isFiltered() const {
    return selection().filter() != Selection::Filter{.task = selection().filter().task};
}

QString Subject::description() const {
    if (isFiltered()) {
        const bool namesTask = selection().task() != Selection::none || task_ == Selection::none;
        return (namesTask ? "" : data().tasks()[task_].name.title + " · ") + "filter: " + selection().filterText();
    }
    if (task_ == Selection::none) {
        return {};
    }
    const TaskEntry& task = data().tasks()[task_];
    const QString stale = task.trials.empty() ? "" : data().staleReason(data().trials()[task.trials.back()]);
    return stale.isEmpty() ? task.name.whole() : task.name.title + " · stale: " + stale;
}

analysis::Sieve Subject::sieve(bool withSubset) const {
    const auto filter = std::make_shared<Selection::Filter>(selection().filter());
    filter->task = Selection::none;
    if (!withSubset) {
        filter->subset.reset();
    }
    if (*filter == Selection::Filter()) {
        return {};
    }
    return
        [filter](const Task& task, const PackedTrials& trials) { return Selection::idsUnder(*filter, task, trials); };
}

Subject::Source Subject::source(Reach reach) {
    const Task& task = data().tasks().at(task_).task;
    if (!reader_) {
        reader_ = std::make_shared<Reading>(task);
    }
    const bool everywhere = reach == Reach::SearchUnderAllConditions, isSearch = everywhere || reach == Reach::Search;
    // Later trials are in the study but not yet in the window, so a click could not select them.
    const std::int64_t last = data().trials().empty() ? 0 : data().trials().back().id;
    // The study is opened for each call alone, so that a view that rests holds no file.
    return [=, reading = reader_, file = controller_->file(), sift = sieve(reach != Reach::ApartFromSubset),
            runs = data().runs(), shown = data().conditions()] {
        const Study study(file);
        const std::scoped_lock lock(reading->mutex);
        reading->reader.readNews(study);
        const std::vector<std::int64_t> ids = sift ? sift(task, reading->reader.trials()) : std::vector<std::int64_t>();
        const auto wanted = [&, isShown = analysis::under(shown, runs)](const analysis::TrialFacts& trial) {
            return isShown(trial) ? trial.id <= last && (!sift || isSearch || std::ranges::binary_search(ids, trial.id))
                                  : everywhere;
        };
        analysis::TrialSet set =
            reading->reader.readSet(study, wanted, everywhere ? conditionsOf(runs) : std::vector{shown});
        if (sift && isSearch) {
            set.leads = analysis::leadsAmong(set, ids, runs);
        }
        return set;
    };
}

QString Subject::describeTrial(std::int64_t id) const {
    const int position = data().indexOfTrial(id);
    if (position < 0) {
        return {};
    }
    const TrialEntry& trial = data().trials()[position];
    const std::string settings = join(data().packed().settingsOf(trial), ", ",
                                      [this](std::uint32_t setting) { return data().packed().settings[setting].text; });
    return QString("Trial %1: %2\n%3").arg(QString::number(id), resultOf(trial, data()), qtText(settings));
}

} // namespace tw::ui
