#include "ui/plots/history_plot.h"

#include "ui/common/widgets.h"
#include "ui/models/workload_models.h"
#include "ui/plots/chart_canvas.h"

namespace tw::ui {

QString resultOf(const TrialEntry& trial, const StudyData& data) {
    return trial.seconds ? wholeResultText(data.tasks()[trial.task].task, *trial.seconds) : statusText(trial.status);
}

HistoryPlot::HistoryPlot(const StudyData* data, Selection* selection)
    : PlotFrame("history", Subtitle::Below), data_(data), selection_(selection), history_(data, selection, false),
      xTitle_(makeLabel({}, "muted")) {
    addChart(xTitle_);
    shareSelection(data, selection);
    byTime_ = addToggle("By time", "byTime");
    logScale_ = addToggle("Log scale", "logScale");
    setFocusProxy(plot());
    named(plot(), "historyCanvas", "History of the trials");
    plot()->setAccessibleDescription(
        "Left and Right select a trial, plus and minus zoom. The table lists the same trials.");
    plot()->setFocusPolicy(Qt::StrongFocus);
    plot()->setTrialDescriber([data](std::int64_t id) {
        const TrialEntry& trial = data->trials().at(data->indexOfTrial(id));
        return QString("Trial %1: %2\n%3")
            .arg(QString::number(id), resultOf(trial, *data), data->tasks()[trial.task].name.title);
    });

    connect(byTime_, &QPushButton::clicked, this, &HistoryPlot::restart);
    connect(logScale_, &QPushButton::clicked, this, [this](bool logarithmic) {
        logarithmic_ = logarithmic;
        restart();
    });
    connect(data, &StudyData::wasReset, this, &HistoryPlot::restart);
    connect(data, &StudyData::changed, this, [this] {
        if (history_.extend()) {
            showChartInPlace(history_.chart());
        }
        describe();
    });
    connect(selection, &Selection::filterChanged, this,
            [this] { history_.task() == selection_->task() ? rebuild() : restart(); });
    restart();
}

void HistoryPlot::rebuild() {
    history_ = History(data_, selection_, byTime_->isChecked(), logarithmic_);
    logScale_->setChecked(history_.chart().y.logarithmic);
    showChartInPlace(history_.chart());
    describe();
}

void HistoryPlot::restart() {
    byTime_->setChecked(byTime_->isChecked() && !data_->trials().empty());
    rebuild();
    plot()->resetZoom();
}

void HistoryPlot::describe() {
    const bool all = history_.task() == Selection::none;
    QString subtitle = "The lines are for all tasks as one: an estimate from the sum of their times.";
    if (!all) {
        const TaskEntry& task = data_->tasks()[history_.task()];
        // An imported task's title is its spec already.
        subtitle = data_->tasks().size() > 1        ? verdictOf(task) + " · " + useOf(task)
                   : data_->conditions().imported() ? verdictOf(task)
                                                    : shortSpecOf(task.task);
    }
    const Selection::Filter& filter = selection_->filter();
    setSubtitle(filter == Selection::Filter{.task = filter.task} ? subtitle : "Filtered: " + selection_->filterText());
    byTime_->setVisible(!data_->trials().empty() && data_->trials().back().elapsed > 0);
    xTitle_->setText(byTime_->isChecked() ? "Time spent tuning" : all ? "Trials" : "Trials of the task");
}

void HistoryPlot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        selection_->selectTrial(Selection::none);
    } else if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        const int step = event->key() == Qt::Key_Left ? -1 : 1, count = static_cast<int>(data_->trials().size());
        const int start = selection_->trial() == Selection::none && step < 0 ? count : selection_->trial();
        for (int trial = start + step; trial >= 0 && trial < count; trial += step) {
            if (selection_->accepts(data_->trials()[trial])) {
                selection_->selectTrial(trial);
                break;
            }
        }
    } else {
        PlotFrame::keyPressEvent(event);
    }
}

} // namespace tw::ui
