#include "engine/actions/report/chart_inputs.h"
#include "engine/results/charts/roofline.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/models/selection.h"

namespace tw::ui {
namespace {

std::optional<analysis::RooflineTask> entryOf(const TaskEntry& task, const Subject& subject) {
    analysis::RooflineTask entry{task.task, task.name.whole().toStdString()};
    const bool filtered = subject.isFiltered();
    if (task.best && !filtered) {
        entry.trial = task.best->trial.id;
        entry.seconds = task.best->trial.seconds.value_or(0);
        entry.baselineSeconds = task.best->baselineSeconds();
    }
    for (const int position : task.trials) {
        const TrialEntry& trial = subject.data().trials()[position];
        const bool leads = filtered && trial.seconds && (entry.trial == 0 || *trial.seconds < entry.seconds);
        if (!trial.seconds || (!leads && !trial.baseline) || !subject.selection().accepts(trial)) {
            continue;
        }
        if (leads) {
            entry.trial = trial.id;
            entry.seconds = *trial.seconds;
        }
        if (trial.baseline) {
            entry.baselineTrial = trial.id;
            entry.baselineSeconds = entry.baselineSeconds.value_or(*trial.seconds);
        }
        if (!filtered && entry.baselineTrial != 0) {
            break;
        }
    }
    return entry.trial == 0 ? std::nullopt : std::optional(entry);
}

/// Each task's baseline and its best trial that the filter shows, under the machine's measured limits.
class RooflineView : public AnalysisView {
public:
    explicit RooflineView(Subject* subject) : AnalysisView("roofline", subject) { addSelectableChart(); }

protected:
    Work work() override {
        const StudyData& data = subject().data();
        const int only = subject().selection().task();
        std::vector<analysis::RooflineTask> tasks;
        for (int task = 0; task < std::ssize(data.tasks()); ++task) {
            if (only == Selection::none || only == task) {
                if (auto entry = entryOf(data.tasks()[task], subject())) {
                    tasks.push_back(std::move(*entry));
                }
            }
        }
        return charting([tasks, runs = data.runs(), conditions = data.conditions()]() mutable {
            for (analysis::RooflineTask& entry : tasks) {
                entry.intensity = analysis::intensityOf(entry.task);
            }
            return analysis::rooflineChart(tasks, analysis::roofOf(runs, conditions));
        });
    }

    QString subtitle() const override {
        if (subject().selection().task() != Selection::none) {
            return AnalysisView::subtitle();
        }
        return subject().isFiltered() ? "All tasks · filter: " + subject().selection().filterText() : "All tasks";
    }
};

} // namespace

QWidget* makeRooflineView(Subject* subject) {
    return new RooflineView(subject);
}

} // namespace tw::ui
