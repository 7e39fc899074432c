#include "ui/failures/failures_panel.h"

#include "engine/actions/inspect/explanation.h"
#include "ui/common/table.h"
#include "ui/common/widgets.h"
#include "ui/failures/cause_model.h"
#include "ui/failures/rerun_line.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QPushButton>
#include <QScopedValueRollback>

#include <algorithm>

namespace tw::ui {

FailuresPanel::FailuresPanel(StudyController* controller)
    : controller_(controller), model_(new CauseModel(this)),
      table_(named(new Table(model_), "causes", "Failures by cause")), line_(new RerunLine(controller, "groupNews")) {
    setObjectName("failuresPanel");
    setRole(this, "sheet");
    table_->showDetails(CauseModel::Reason);
    table_->fitColumn(CauseModel::Count, "100,000");
    table_->fitColumn(CauseModel::Kind, statusText(Status::OutOfMemory));
    table_->horizontalHeader()->setSortIndicator(CauseModel::Count, Qt::DescendingOrder);
    table_->setSortingEnabled(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(table_, 1);
    column->addWidget(makeFooter());

    pace_.setSingleShot(true);
    pace_.setInterval(500);
    pace_.callOnTimeout(this, &FailuresPanel::readNews);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& rows) {
        if (!following_ && !rows.empty()) {
            pick(model_->causes().at(rows.front().top()).trials.front());
        }
    });
    connect(table_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &FailuresPanel::followSelection,
            Qt::QueuedConnection);
    connect(controller->data(), &StudyData::wasReset, this, [this] {
        census_ = std::make_shared<FailureCensus>();
        reading_ = false;
        outdated_ = true;
        causes_.clear();
        applyFilter();
    });
    connect(controller->data(), &StudyData::changed, this, [this] {
        outdated_ = true;
        readNews();
    });
    connect(controller->selection(), &Selection::filterChanged, this, &FailuresPanel::applyFilter);
    connect(controller->selection(), &Selection::trialChanged, this, &FailuresPanel::followSelection);
    connect(line_, &RerunLine::busyChanged, this, &FailuresPanel::followSelection);
    applyFilter();
}

QWidget* FailuresPanel::makeFooter() {
    QPushButton* previous =
        named(makeButton(QString("‹"), "", "quiet"), "previousFailure", "Previous trial of the group");
    QPushButton* next = named(makeButton(QString("›"), "", "quiet"), "nextFailure", "Next trial of the group");
    QPushButton* list = makeButton("List its trials", "listGroup", "quiet");
    position_ = named(makeLabel(), "groupPosition", {});
    limit_ = named(new QDoubleSpinBox, "groupLimit", "Longer timeout");
    limit_->setRange(0.1, 86400);
    limit_->setDecimals(1);
    limit_->setSuffix(" s");
    rerun_ = makeButton(QString(), "rerunGroup", "quiet");
    connect(previous, &QPushButton::clicked, this, [this] { step(-1); });
    connect(next, &QPushButton::clicked, this, [this] { step(1); });
    connect(rerun_, &QPushButton::clicked, this, &FailuresPanel::rerunGroup);
    connect(list, &QPushButton::clicked, this, [this] {
        if (const Cause* cause = selectedCause()) {
            controller_->selection()->setSubset(Selection::Subset{statusText(cause->status) + " group", cause->trials});
            emit groupFiltered();
        }
    });

    groupTools_ = new QWidget;
    auto* row = new QHBoxLayout(groupTools_);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(4);
    for (QWidget* widget : std::initializer_list<QWidget*>{previous, position_, next, list}) {
        row->addWidget(widget);
    }
    row->addStretch();
    row->addWidget(rerun_);
    row->addWidget(limit_);
    hint_ = makeLabel({}, "muted");
    hint_->setIndent(6);
    for (QWidget* alternative : std::initializer_list<QWidget*>{hint_, groupTools_}) {
        alternative->setMinimumHeight(28);
    }

    auto* footer = new QFrame;
    setRole(footer, "footer");
    auto* column = new QVBoxLayout(footer);
    column->setContentsMargins(6, 2, 6, 2);
    column->setSpacing(0);
    column->addWidget(line_);
    column->addWidget(groupTools_);
    column->addWidget(hint_);
    return footer;
}

void FailuresPanel::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    readNews();
    applyFilter();
}

void FailuresPanel::readNews() {
    if (!outdated_ || reading_ || pace_.isActive() || !isVisible() || controller_->data()->total().failures == 0) {
        return;
    }
    reading_ = true;
    outdated_ = false;
    controller_->query(
        this,
        [census = census_, conditions = controller_->data()->conditions()](const Study& study) {
            return study.failures(*census, conditions);
        },
        [this, census = census_](std::vector<Cause> causes) {
            if (census == census_) {
                reading_ = false;
                causes_ = std::move(causes);
                applyFilter();
                pace_.start();
            }
        },
        [this, census = census_](const QString& message) {
            reading_ = reading_ && census != census_;
            line_->say(message, true);
        });
}

void FailuresPanel::applyFilter() {
    const StudyData& data = *controller_->data();
    std::vector<Cause> shown = isVisible() ? causes_ : std::vector<Cause>();
    for (Cause& cause : shown) {
        std::erase_if(cause.trials, [&](std::int64_t id) {
            const int index = data.indexOfTrial(id);
            return index < 0 || !controller_->selection()->acceptsApartFromSubset(data.trials()[index]);
        });
    }
    std::erase_if(shown, [](const Cause& cause) { return cause.trials.empty(); });
    table_->setEmptyText(data.total().failures == 0 ? "No trial has failed."
                         : reading_                 ? "Reading…"
                         : causes_.empty()          ? "Every trial that failed has passed since."
                                                    : "The filter hides every failure.");
    const QScopedValueRollback guard(following_, true);
    model_->setCauses(std::move(shown));
    followSelection();
}

std::int64_t FailuresPanel::selectedTrial() const {
    const int index = controller_->selection()->trial();
    return index >= 0 && index < std::ssize(controller_->data()->trials()) ? controller_->data()->trials()[index].id
                                                                           : 0;
}

const Cause* FailuresPanel::selectedCause() const {
    const auto found = std::ranges::find_if(model_->causes(), [trial = selectedTrial()](const Cause& cause) {
        return std::ranges::binary_search(cause.trials, trial);
    });
    return found == model_->causes().end() ? nullptr : &*found;
}

void FailuresPanel::followSelection() {
    const QScopedValueRollback guard(following_, true);
    const Cause* cause = selectedCause();
    if (cause == nullptr) {
        table_->clearSelection();
    } else if (const int row = static_cast<int>(cause - model_->causes().data());
               !table_->selectionModel()->isRowSelected(row)) {
        table_->setCurrentIndex(model_->index(row, 0));
    }
    showGroup(cause, selectedTrial());
}

void FailuresPanel::showGroup(const Cause* cause, std::int64_t trial) {
    groupTools_->setVisible(cause != nullptr);
    hint_->setVisible(cause == nullptr);
    hint_->setText(model_->causes().empty() ? "Failed trials are grouped here by their cause."
                                            : "Click a group to inspect its trials.");
    if (cause == nullptr) {
        return;
    }
    const auto position = std::ranges::lower_bound(cause->trials, trial) - cause->trials.begin();
    position_->setText(countText(position + 1) + " of " + countText(std::ssize(cause->trials)));
    const bool buildable = !controller_->data()->conditions().imported();
    rerun_->setText(isTimeout(cause->status) ? "Rerun group with a timeout of" : "Rerun group");
    rerun_->setVisible(buildable);
    rerun_->setEnabled(!line_->isBusy());
    limit_->setVisible(buildable && isTimeout(cause->status));
    if (std::exchange(limitFor_, cause->trials.front()) != cause->trials.front()) {
        limit_->setValue(longerLimitFor(*cause));
    }
}

void FailuresPanel::pick(std::int64_t trial) {
    controller_->selection()->revealTrial(controller_->data()->indexOfTrial(trial));
    emit trialPicked();
}

void FailuresPanel::step(int by) {
    if (const Cause* cause = selectedCause()) {
        const auto count = std::ssize(cause->trials);
        const auto position = std::ranges::lower_bound(cause->trials, selectedTrial()) - cause->trials.begin();
        pick(cause->trials[(position + by + count) % count]);
    }
}

void FailuresPanel::rerunGroup() {
    const Cause* cause = selectedCause();
    if (cause == nullptr) {
        return;
    }
    RerunRequest request{.trials = cause->trials, .store = isTimeout(cause->status)};
    if (isTimeout(cause->status)) {
        limit_->interpretText();
        request.adjust = [status = cause->status, seconds = limit_->value()](TuningOptions& options) {
            setLimit(options, status, seconds);
        };
    }
    line_->start(std::move(request));
}

void installFailures(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.addPanel(
        {Panel::Place::Table, "failures", "Failures", [&bench, controller] {
             auto* panel = new FailuresPanel(controller);
             QObject::connect(panel, &FailuresPanel::trialPicked, panel, [&bench] { bench.showPanel("inspector"); });
             QObject::connect(panel, &FailuresPanel::groupFiltered, panel, [&bench] { bench.showPanel("trials"); });
             return panel;
         }});
    QObject::connect(controller->data(), &StudyData::changed, bench.widget(), [&bench, controller] {
        const std::int64_t failures = controller->data()->total().failures;
        bench.setPanelTitle("failures", failures > 0 ? "Failures (" + countText(failures) + ')' : "Failures");
    });
}

} // namespace tw::ui
