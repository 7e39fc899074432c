#include "ui/plots/history_plot.h"

#include "ui/common/widgets.h"
#include "ui/models/all_tasks.h"
#include "ui/models/workload_models.h"
#include "ui/plots/chart_canvas.h"

#include <utility>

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
    connect(data, &StudyData::changed, this, &HistoryPlot::catchUp);
    nextSlice_.setSingleShot(true);
    connect(&nextSlice_, &QTimer::timeout, this, &HistoryPlot::catchUp);
    connect(selection, &Selection::filterChanged, this,
            [this] { history_.task() == selection_->task() ? rebuild() : restart(); });
    restart();
}

void HistoryPlot::rebuild() {
    next_.emplace(data_, selection_, byTime_->isChecked(), logarithmic_);
    present();
}

void HistoryPlot::restart() {
    byTime_->setChecked(byTime_->isChecked() && !data_->trials().empty());
    resetsZoom_ = true;
    rebuild();
}

void HistoryPlot::catchUp() {
    if (next_) {
        next_->extend();
    } else if (history_.extend()) {
        showChartInPlace(history_.chart());
    }
    present();
}

void HistoryPlot::present() {
    if (next_ && !next_->isBehind()) {
        history_ = std::move(*next_);
        next_.reset();
        logScale_->setChecked(history_.chart().y.logarithmic);
        showChartInPlace(history_.chart());
        if (std::exchange(resetsZoom_, false)) {
            plot()->resetZoom();
        }
    }
    next_ || history_.isBehind() ? nextSlice_.start(0) : nextSlice_.stop();
    if (!next_) {
        describe();
    }
}

void HistoryPlot::describe() {
    const bool all = history_.task() == Selection::none;
    QString subtitle =
        QString("Each trial over its own task's %1. The line is %2.")
            .arg(history_.usesStandIn() ? "baseline, or first trial" : "baseline",
                 timesAddUp(*data_) ? "the gain in the sum of their times" : "the tasks' geometric mean");
    if (!all) {
        const TaskEntry& task = data_->tasks()[history_.task()];
        // An imported task's title is its spec already.
        subtitle = data_->tasks().size() > 1        ? verdictOf(task) + (timesAddUp(*data_) ? " · " + useOf(task) : "")
                   : data_->conditions().imported() ? verdictOf(task)
                                                    : shortSpecOf(task.task);
        // The list of tasks, which shows this too, may be hidden.
        if (const QString steering = steeringText(task.steering); !steering.isEmpty()) {
            subtitle.prepend(steering + " · ");
        }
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
