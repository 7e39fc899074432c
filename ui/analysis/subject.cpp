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

Subject::Source Subject::source(Reach reach) {
    const TaskEntry& task = data().tasks().at(task_);
    if (!reader_) {
        reader_ = std::make_shared<TrialReader>(std::vector{task.task});
    }
    std::shared_ptr<std::vector<std::int64_t>> accepted;
    if (isFiltered()) {
        accepted = std::make_shared<std::vector<std::int64_t>>();
        for (const int position : task.trials) {
            const TrialEntry& trial = data().trials()[position];
            if (reach == Reach::ApartFromSubset ? selection().acceptsApartFromSubset(trial)
                                                : selection().accepts(trial)) {
                accepted->push_back(trial.id);
            }
        }
    }
    // Later trials are in the study but not yet in the window, so a click could not select them.
    const std::int64_t last = data().trials().empty() ? 0 : data().trials().back().id;
    const auto wanted = [=, isShown = analysis::under(data().conditions(), data().runs())](const auto& trial) {
        return isShown(trial) ? trial.id <= last && (!accepted || std::ranges::binary_search(*accepted, trial.id))
                              : reach == Reach::AllConditions;
    };
    const std::vector<RunConditions> places =
        reach == Reach::AllConditions ? conditionsOf(data().runs()) : std::vector{data().conditions()};
    // The study is opened for each call alone, so that a view that rests holds no file.
    return [reader = reader_, file = controller_->file(), wanted, places] {
        return reader->readSet(Study(file), wanted, places);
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
