#include "ui/analysis/compare_view.h"

#include "engine/results/comparison.h"
#include "ui/analysis/subject.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/models/table_model.h"

#include <QHeaderView>
#include <QPushButton>

#include <algorithm>
#include <array>

namespace tw::ui {

class ComparisonModel : public TableModel {
public:
    struct Row {
        std::array<QString, 3> cells;
        bool stressed = false;
        bool operator==(const Row&) const = default;
    };

    explicit ComparisonModel(QObject* parent) : TableModel({{}, {}, {}}, parent) {}

    /// The first row is the header.
    void setRows(std::vector<Row> rows) {
        if (rows != rows_) {
            beginResetModel();
            rows_ = std::move(rows);
            endResetModel();
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        const bool isTitle = role == Qt::DisplayRole && orientation == Qt::Horizontal && section >= 0 && section < 3;
        return isTitle ? rows_.front().cells[section] : TableModel::headerData(section, orientation, role);
    }

protected:
    int rows() const override { return static_cast<int>(rows_.size()) - 1; }

    QVariant cell(int row, int column, int role) const override {
        const Row& shown = rows_[row + 1];
        QFont bold;
        bold.setWeight(QFont::DemiBold);
        switch (role) {
        case Qt::DisplayRole:
            return shown.cells[column];
        case Qt::ToolTipRole:
            return plainToolTip(shown.cells[column]);
        case Qt::FontRole:
            return shown.stressed ? bold : QVariant();
        case Qt::ForegroundRole:
            return shown.stressed && column > 0 ? colors().accent : QVariant();
        case Qt::AccessibleDescriptionRole:
            return shown.stressed ? "differs" : QVariant();
        default:
            return {};
        }
    }

private:
    std::vector<Row> rows_{1};
};

namespace {

/// The task's baseline or, in a log that has none, its first trial.
int referenceOf(const TaskEntry& task, const StudyData& data) {
    const auto baseline = std::ranges::find_if(task.trials, [&](int trial) { return data.trials()[trial].baseline; });
    return baseline != task.trials.end() ? *baseline : task.trials.empty() ? Selection::none : task.trials.front();
}

QString titleOf(const TrialEntry& trial, const StudyData& data) {
    return "Trial " + QString::number(trial.id) + (trial.baseline ? ", baseline" : data.isBest(trial) ? ", best" : "");
}

QString resultOf(const TrialEntry& trial) {
    if (!trial.seconds) {
        return statusText(trial.status);
    }
    return timeText(*trial.seconds) + (trial.gflops ? ", " + roundedText(*trial.gflops) + " GFLOPS" : "");
}

QString ratioText(const TrialEntry& one, const TrialEntry& other) {
    if (!one.seconds || !other.seconds || one.task != other.task || one.id == other.id) {
        return {};
    }
    return QString(" Trial %1 ran at %2 the speed of trial %3, as first timed.")
        .arg(QString::number(other.id), gainText(*one.seconds / *other.seconds), QString::number(one.id));
}

} // namespace

CompareView::CompareView(Subject* subject)
    : PlotFrame("comparison"), subject_(subject), model_(new ComparisonModel(this)),
      hold_(makeButton("Hold selected", "holdTrial", "quiet")),
      release_(makeButton("Let go", "releaseTrial", "quiet")) {
    auto* table = named(new Table(model_), "comparisonTable", "Two trials side by side");
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    setBody(table);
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
    connect(subject, &Subject::grew, this, &CompareView::compare);
}

void CompareView::showEvent(QShowEvent* event) {
    PlotFrame::showEvent(event);
    compare();
}

void CompareView::compare() {
    if (!isVisible()) {
        return;
    }
    const StudyData& data = subject_->data();
    int left = subject_->selection().comparedTrial(), right = subject_->selection().trial();
    hold_->setEnabled(right != Selection::none && right != left);
    release_->setVisible(left != Selection::none);
    if (subject_->task() != Selection::none) {
        const TaskEntry& task = data.tasks()[subject_->task()];
        left = left == Selection::none ? referenceOf(task, data) : left;
        right = right == Selection::none && task.best ? data.indexOfTrial(task.best->trial.id) : right;
    }
    if (left == Selection::none || right == Selection::none) {
        setTitle("Two trials");
        showEmpty("Select a trial to see its config beside the baseline's.");
        return;
    }
    const TrialEntry &one = data.trials()[left], &other = data.trials()[right];
    std::vector<ComparisonModel::Row> rows{{{"", titleOf(one, data), titleOf(other, data)}},
                                           {{"Result", resultOf(one), resultOf(other)}}};
    if (one.task != other.task) {
        rows.push_back({{"Task", data.tasks()[one.task].name.title, data.tasks()[other.task].name.title}, true});
    }
    const std::vector<analysis::KnobPair> pairs = analysis::sideBySide(data.configOf(one), data.configOf(other));
    const auto shown = [](const std::string& value) { return value.empty() ? noValue() : qtText(value); };
    for (const analysis::KnobPair& pair : pairs) {
        if (pair.differs() || !onlyDifferences_->isChecked()) {
            rows.push_back({{qtText(pair.knob), shown(pair.one), shown(pair.other)}, pair.differs()});
        }
    }
    model_->setRows(std::move(rows));
    setSubtitle(data.tasks()[other.task].name.title);
    const QString differences = QString("They differ in %1 of %2.")
                                    .arg(countText(std::ranges::count_if(pairs, &analysis::KnobPair::differs)),
                                         countText(std::ssize(pairs), "knob"));
    showBody("Two trials",
             left == right ? "Both sides are one trial. Select another." : differences + ratioText(one, other));
}

} // namespace tw::ui
