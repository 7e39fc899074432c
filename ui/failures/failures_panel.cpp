#include "engine/actions/inspect/explanation.h"
#include "engine/base/text.h"
#include "engine/results/causes.h"
#include "ui/common/cell_model.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/failures/rerun_line.h"
#include "ui/failures/rerun_table.h"
#include "ui/features.h"
#include "ui/inspector/inspector.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QDoubleSpinBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTimer>

#include "ui/steering/space_dialog.h"
#include <algorithm>
#include <memory>

namespace tw::ui {
namespace {

Cells causeCells(const Cause& cause) {
    const QString message = cause.message.empty() ? "No reason was recorded" : windowText(storedMessage(cause.message));
    const QString shared = cause.shared.empty()
                               ? "No knob value sets " + QString(cause.trials.size() == 1 ? "it" : "them") + " apart"
                               : capitalised(qtText(sharedText(cause) + "; " + contrastText(cause.shared.front())));
    const QString help = message + '\n' + shared;
    return {{.text = countText(std::ssize(cause.trials)),
             .order = static_cast<qlonglong>(cause.trials.size()),
             .help = help},
            {.text = statusText(cause.status), .color = &Colors::failure, .help = help},
            {.text = message, .help = help, .detail = shared}};
}

/// The failed trials by cause. The group that holds the selected trial is the one that its buttons act on.
class FailuresPanel : public QFrame {
public:
    explicit FailuresPanel(Workbench& bench)
        : bench_(bench), controller_(bench.controller()), page_(bench.page()),
          model_(new CellModel(
              {{"Trials", true},
               {"Status"},
               {"Cause", false,
                "The first trial's message, and the knob values that set these trials apart from those that passed"}},
              this)),
          sorted_(model_->sorted()), table_(named(new Table(sorted_), "causes", "Failures by cause")),
          line_(new RerunLine(controller_, "groupNews")) {
        setObjectName("failuresPanel");
        setRole(this, "sheet");
        table_->showDetails(2);
        table_->fitColumns({"100,000", statusText(Status::OutOfMemory)});
        table_->sortFirstBy(0, Qt::DescendingOrder);
        QWidget* reruns = makeRerunTable(line_, [this](std::int64_t trial) { pick(trial); });
        setLayout(vbox({{hbox({{table_, 3}, {reruns, 2}}, 6), 1}, makeFooter()}, 0));

        pace_.setSingleShot(true);
        pace_.setInterval(500);
        pace_.callOnTimeout(this, &FailuresPanel::readNews);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                [this](const QItemSelection& rows) {
                    if (!following_ && !rows.empty()) {
                        pick(shown_.at(sorted_->mapToSource(rows.front().topLeft()).row()).trials.front());
                    }
                });
        connect(controller_->data(), &StudyData::wasReset, this, [this] {
            census_ = std::make_shared<FailureCensus>();
            counting_.abandon();
            reading_ = false;
            outdated_ = true;
            causes_.clear();
            applyFilter();
        });
        connect(controller_->data(), &StudyData::changed, this, [this] {
            outdated_ = true;
            readNews();
        });
        connect(controller_->selection(), &Selection::filterChanged, this, &FailuresPanel::applyFilter);
        connect(controller_->selection(), &Selection::trialChanged, this, &FailuresPanel::followSelection);
        whenShown(this, [this] {
            readNews();
            applyFilter();
        });
        connect(line_, &RerunLine::busyChanged, this, &FailuresPanel::followSelection);
        applyFilter();
    }

private:
    QWidget* makeFooter() {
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
        edit_ = makeButton("Open in Editor", "openInEditor", "quiet");
        edit_->setToolTip("Open the source where this trial failed. Finding a crash's line runs your compiler.");
        connect(edit_, &QPushButton::clicked, this, [this] { openFailureInEditor(page_); });
        exclude_ = makeButton(QString(), "excludeValue", "quiet");
        connect(exclude_, &QPushButton::clicked, this, &FailuresPanel::excludeSharedValue);
        connect(previous, &QPushButton::clicked, this, [this] { step(-1); });
        connect(next, &QPushButton::clicked, this, [this] { step(1); });
        connect(rerun_, &QPushButton::clicked, this, &FailuresPanel::rerunGroup);
        connect(list, &QPushButton::clicked, this, [this] {
            if (const Cause* cause = selectedCause()) {
                controller_->selection()->setSubset(
                    Selection::Subset{statusText(cause->status) + " group", cause->trials});
                page_->showPanel("trials");
            }
        });

        groupTools_ = frameOf(hbox({previous, position_, next, list, edit_, exclude_, Filler(), rerun_, limit_}, 4));
        hint_ = makeLabel({}, "muted");
        hint_->setIndent(6);
        for (QWidget* alternative : std::initializer_list<QWidget*>{hint_, groupTools_}) {
            alternative->setMinimumHeight(28);
        }
        return frameOf(vbox({line_, groupTools_, hint_}, 0, {6, 2, 6, 2}), "footer");
    }

    void readNews() {
        if (!outdated_ || reading_ || pace_.isActive() || !isVisible() || controller_->data()->total().failures == 0) {
            return;
        }
        reading_ = true;
        outdated_ = false;
        controller_->query(
            counting_.context(),
            [census = census_, conditions = controller_->data()->conditions()](const Study& study) {
                return study.failures(*census, conditions);
            },
            [this](std::vector<Cause> causes) {
                reading_ = false;
                causes_ = std::move(causes);
                applyFilter();
                pace_.start();
            },
            [this](const QString& message) {
                reading_ = false;
                line_->say(message, true);
            });
    }

    void applyFilter() {
        const StudyData& data = *controller_->data();
        shown_ = isVisible() ? causes_ : std::vector<Cause>();
        for (Cause& cause : shown_) {
            std::erase_if(cause.trials, [&](std::int64_t id) {
                const int index = data.indexOfTrial(id);
                return index < 0 || !controller_->selection()->acceptsApartFromSubset(data.trials()[index]);
            });
        }
        std::erase_if(shown_, [](const Cause& cause) { return cause.trials.empty(); });
        table_->setEmptyText(data.total().failures == 0 ? "No trial has failed."
                             : reading_                 ? "Reading…"
                             : causes_.empty()          ? "Every trial that failed has passed since."
                                                        : "The filter hides every failure.");
        const QScopedValueRollback guard(following_, true);
        model_->setRows(transformed(shown_, causeCells));
        followSelection();
    }

    void followSelection() {
        const QScopedValueRollback guard(following_, true);
        const Cause* cause = selectedCause();
        if (cause == nullptr) {
            table_->clearSelection();
        } else if (const QModelIndex row =
                       sorted_->mapFromSource(model_->index(static_cast<int>(cause - shown_.data()), 0));
                   !table_->selectionModel()->isSelected(row)) {
            table_->setCurrentIndex(row);
        }
        showGroup(cause, controller_->selection()->trialId());
    }

    void showGroup(const Cause* cause, std::int64_t trial) {
        groupTools_->setVisible(cause != nullptr);
        hint_->setVisible(cause == nullptr);
        hint_->setText(shown_.empty() ? "Failed trials are grouped here by their cause."
                                      : "Choose a group to inspect its trials.");
        if (cause == nullptr) {
            return;
        }
        const auto position = std::ranges::lower_bound(cause->trials, trial) - cause->trials.begin();
        position_->setText(countText(position + 1) + " of " + countText(std::ssize(cause->trials)));
        const bool buildable = !controller_->data()->conditions().imported();
        rerun_->setText(isTimeout(cause->status) ? "Rerun group with a timeout of" : "Rerun group");
        const StudyData& data = *controller_->data();
        edit_->setVisible(buildable && !data.tasks()[data.trials()[data.indexOfTrial(trial)].task].task.isOperator());
        exclude_->setVisible(buildable && (!cause->shared.empty() || !cause->constraint.empty()));
        if (!cause->constraint.empty()) {
            exclude_->setText("Add the constraint…");
            exclude_->setToolTip(plainToolTip(qtText(cause->constraint)));
        } else if (!cause->shared.empty()) {
            const QString setting = qtText(textOf(Config{{cause->shared.front().knob, cause->shared.front().value}}));
            exclude_->setText("Exclude " + fontMetrics().elidedText(setting, Qt::ElideMiddle, 160).replace('&', "&&"));
            exclude_->setToolTip(plainToolTip("Leave " + setting + " out of the search"));
        }
        rerun_->setVisible(buildable);
        rerun_->setEnabled(!line_->isBusy());
        limit_->setVisible(buildable && isTimeout(cause->status));
        if (std::exchange(limitFor_, cause->trials.front()) != cause->trials.front()) {
            limit_->setValue(longerLimitFor(*cause));
        }
    }

    const Cause* selectedCause() const {
        const auto found =
            std::ranges::find_if(shown_, [trial = controller_->selection()->trialId()](const Cause& cause) {
                return std::ranges::binary_search(cause.trials, trial);
            });
        return found == shown_.end() ? nullptr : &*found;
    }

    void pick(std::int64_t trial) {
        controller_->selection()->revealTrialWithId(trial);
        page_->showPanel("inspector");
    }

    void step(int by) {
        if (const Cause* cause = selectedCause()) {
            const auto count = std::ssize(cause->trials);
            const auto position =
                std::ranges::lower_bound(cause->trials, controller_->selection()->trialId()) - cause->trials.begin();
            pick(cause->trials[(position + by + count) % count]);
        }
    }

    void excludeSharedValue() {
        const Cause* cause = selectedCause();
        if (cause == nullptr) {
            return;
        }
        const int task = controller_->data()->trials()[controller_->selection()->trial()].task;
        if (!cause->constraint.empty()) {
            askForSpace(bench_, task, {.constraints = {cause->constraint}});
        } else if (!cause->shared.empty()) {
            excludeValue(bench_, task, {cause->shared.front().knob, cause->shared.front().value});
        }
    }

    void rerunGroup() {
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

    Workbench& bench_;
    StudyController* controller_;
    StudyPage* page_;
    CellModel* model_;
    QSortFilterProxyModel* sorted_;
    Table* table_;
    QWidget* groupTools_ = nullptr;
    QLabel* hint_ = nullptr;
    QLabel* position_ = nullptr;
    QDoubleSpinBox* limit_ = nullptr;
    QPushButton* edit_ = nullptr;
    QPushButton* exclude_ = nullptr;
    QPushButton* rerun_ = nullptr;
    RerunLine* line_;

    /// Used by one reading at a time, on another thread.
    std::shared_ptr<FailureCensus> census_ = std::make_shared<FailureCensus>();
    std::vector<Cause> causes_;
    /// Those that the filter leaves, in the order of the model's rows.
    std::vector<Cause> shown_;
    Job counting_;
    QTimer pace_;
    bool reading_ = false;
    bool outdated_ = true;
    /// While the table is being changed from here, and not by the user.
    bool following_ = false;
    /// The first trial of the group for which the limit was proposed.
    std::int64_t limitFor_ = 0;
};

} // namespace

void installFailures(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.page()->addPanel(
        {Panel::Place::Table, "failures", "Failures", [&bench] { return new FailuresPanel(bench); }});
    QObject::connect(controller->data(), &StudyData::changed, &bench, [&bench, controller] {
        const std::int64_t failures = controller->data()->total().failures;
        bench.page()->setPanelTitle("failures", failures > 0 ? "Failures (" + countText(failures) + ')' : "Failures");
    });
}

} // namespace tw::ui
