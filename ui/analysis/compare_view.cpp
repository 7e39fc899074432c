#include "engine/results/comparison.h"
#include "ui/analysis/retime_line.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/common/cell_model.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/plots/history_plot.h"
#include "ui/plots/plot_frame.h"

#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

/// The task's baseline or, in a log that has none, its first trial.
int referenceOf(const TaskEntry& task, const StudyData& data) {
    const auto baseline = std::ranges::find_if(task.trials, [&](int trial) { return data.trials()[trial].baseline; });
    return baseline != task.trials.end() ? *baseline : task.trials.empty() ? Selection::none : task.trials.front();
}

QString titleOf(const TrialEntry& trial, const StudyData& data) {
    return "Trial " + QString::number(trial.id) + (trial.baseline ? ", baseline" : data.isBest(trial) ? ", best" : "");
}

Cells sideBySideCells(const QString& name, const QString& one, const QString& other, bool differs) {
    const QString stress = differs ? "differs" : "";
    const auto color = differs ? &Colors::accent : nullptr;
    return {{.text = name, .stress = stress},
            {.text = one, .color = color, .stress = stress},
            {.text = other, .color = color, .stress = stress}};
}

QString ratioText(const TrialEntry& one, const TrialEntry& other, const Unit& unit) {
    if (!one.seconds || !other.seconds || one.task != other.task || one.id == other.id || !unit.ofTime) {
        return {};
    }
    return QString(" Trial %1 ran at %2 the speed of trial %3, as first timed.")
        .arg(QString::number(other.id), gainText(*one.seconds / *other.seconds), QString::number(one.id));
}

/// Two trials side by side: the held one, or else the baseline, and the selected one, or else the best.
class CompareView : public PlotFrame {
public:
    CompareView(Subject* subject, StudyController* controller)
        : PlotFrame("comparison"), subject_(subject), model_(new CellModel({{}, {}, {}}, this)),
          hold_(makeButton("Hold selected", "holdTrial", "quiet")),
          release_(makeButton("Let go", "releaseTrial", "quiet")), retime_(new RetimeLine(controller)) {
        auto* table = named(new Table(model_), "comparisonTable", "Two trials side by side");
        table->fitColumns({"", "", ""});
        setBody(frameOf(vbox({{table, 1}, retime_}, 4)));
        hold_->setToolTip("Keep the selected trial on the left, then select another.");
        release_->setToolTip("Put the baseline on the left again.");
        addControl(release_);
        addControl(hold_);
        onlyDifferences_ = addToggle("Only differences", "onlyDifferences");

        Selection* selection = &subject->selection();
        connect(hold_, &QPushButton::clicked, this, [selection] { selection->compareWith(selection->trial()); });
        connect(release_, &QPushButton::clicked, this, [selection] { selection->compareWith(Selection::none); });
        connect(onlyDifferences_, &QPushButton::toggled, this, &CompareView::compare);
        connect(selection, &Selection::trialChanged, this, &CompareView::compare);
        connect(selection, &Selection::comparedTrialChanged, this, &CompareView::compare);
        connect(subject, &Subject::replaced, this, &CompareView::compare);
        whenShown(this, [this] { compare(); });
        connect(subject, &Subject::grew, this, &CompareView::compare);
    }

private:
    void compare() {
        if (!isVisible()) {
            return;
        }
        const StudyData& data = subject_->data();
        int left = subject_->selection().comparedTrial(), right = subject_->selection().trial();
        hold_->setEnabled(right != Selection::none && right != left);
        release_->setVisible(left != Selection::none);
        if (subject_->task() != Selection::none) {
            left = left == Selection::none ? referenceOf(data.tasks()[subject_->task()], data) : left;
            right = right == Selection::none ? data.indexOfBest(subject_->task()) : right;
        }
        if (left == Selection::none || right == Selection::none) {
            setTitle("Two trials");
            showEmpty("Select a trial to see its config beside the baseline's.");
            return;
        }
        const TrialEntry &one = data.trials()[left], &other = data.trials()[right];
        retime_->offer(one, other);
        model_->setTitle(1, titleOf(one, data));
        model_->setTitle(2, titleOf(other, data));
        std::vector<Cells> rows{sideBySideCells("Result", resultOf(one, data), resultOf(other, data), false)};
        if (one.task != other.task) {
            rows.push_back(
                sideBySideCells("Task", data.tasks()[one.task].name.title, data.tasks()[other.task].name.title, true));
        }
        const std::vector<analysis::KnobPair> pairs = analysis::sideBySide(data.configOf(one), data.configOf(other));
        const auto shown = [](const std::string& value) { return value.empty() ? noValue() : qtText(value); };
        for (const analysis::KnobPair& pair : pairs) {
            if (pair.differs() || !onlyDifferences_->isChecked()) {
                rows.push_back(sideBySideCells(qtText(pair.knob), shown(pair.one), shown(pair.other), pair.differs()));
            }
        }
        model_->setRows(std::move(rows));
        setSubtitle(data.tasks()[other.task].name.title);
        const QString differences = QString("They differ in %1 of %2.")
                                        .arg(countText(std::ranges::count_if(pairs, &analysis::KnobPair::differs)),
                                             countText(std::ssize(pairs), "knob"));
        showBody("Two trials", left == right ? "Both sides are one trial. Select another."
                                             : differences + ratioText(one, other, data.measuredUnit()));
    }

    Subject* subject_;
    CellModel* model_;
    QPushButton* hold_;
    QPushButton* release_;
    RetimeLine* retime_;
    QPushButton* onlyDifferences_ = nullptr;
};

} // namespace

QWidget* makeCompareView(Subject* subject, StudyController* controller) {
    return new CompareView(subject, controller);
}

} // namespace tw::ui
