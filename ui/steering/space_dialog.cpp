#include "ui/steering/space_dialog.h"

#include "engine/results/charts/wording.h"
#include "engine/tuning/steering/space_edits.h"
#include "engine/tuning/steering/steering.h"
#include "ui/common/format.h"
#include "ui/dialogs/fields.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>

namespace tw::ui {
namespace {

/// The sizes of one kernel share their knobs, so they are steered together.
std::vector<std::string> tasksSteeredWith(const StudyData& data, int task) {
    const Task& chosen = data.tasks()[task].task;
    std::vector<std::string> ids;
    for (const Task& other : data.workload().tasks.tasks) {
        if (other.spec == chosen.spec && other.id != chosen.id) {
            ids.push_back(other.id);
        }
    }
    ids.push_back(chosen.id);
    return ids;
}

void steerTo(const Study& study, const std::vector<std::string>& tasks, const SpaceEdits& wanted) {
    for (const std::string& task : tasks) {
        for (const Control& control : controlsBetween(steeredTask(study, task).edits, wanted, task)) {
            steer(study, control);
        }
    }
}

QString savedText(const std::filesystem::path& file) {
    return QString("The change is saved in “%1”.").arg(qtPath(file.filename()));
}

/// A knob's values in lines, of which it shows up to four.
class ValueList : public QListWidget {
public:
    ValueList() {
        setFlow(LeftToRight);
        setWrapping(true);
        setSpacing(2);
    }

protected:
    void resizeEvent(QResizeEvent* event) override {
        QListWidget::resizeEvent(event);
        doItemsLayout();
        const int line = sizeHintForRow(0) + 2 * spacing();
        setFixedHeight(std::clamp(contentsSize().height(), line, 4 * line) + 2 * (frameWidth() + spacing()));
    }
};

class SpaceDialog : public Dialog {
public:
    SpaceDialog(Workbench& bench, int task, const SpaceEdits& proposed)
        : Dialog(&bench, "Values and Constraints", "spaceDialog", "spaceProblem",
                 makeButton("Apply", "apply", "primary")),
          bench_(bench), tasks_(tasksSteeredWith(*bench.controller()->data(), task)),
          hasFile_(!bench.controller()->data()->tasks()[task].task.isOperator()), knobs_(makeForm()),
          constraints_(named(new QPlainTextEdit, "constraints", "Further constraints")),
          save_(named(new QCheckBox("&Save to the kernel file"), "saveToFile", "Save to the kernel file")),
          budget_(new BudgetField) {
        buildLayout();
        acceptButton()->setEnabled(false);
        controller().query(
            this, [id = tasks_.back()](const Study& study) { return steeredTask(study, id); },
            [this, proposed](const SteeredTask& steered) { present(steered, proposed); },
            [this](const QString& message) { messages()->showProblem(message); });
        connect(&controller(), &StudyController::statusChanged, this, &SpaceDialog::followRun);
        connect(acceptButton(), &QPushButton::clicked, this, &SpaceDialog::submit);
        followRun();
    }

private:
    struct KnobRow {
        Knob knob;
        QListWidget* values;
        QLineEdit* more;
    };

    StudyController& controller() const { return *bench_.controller(); }
    bool isLive() const { return controller().status().steerable(); }

    void buildLayout() {
        constraints_->setPlaceholderText("One on each line, such as TILE_M * TILE_N <= 4096");
        constraints_->setTabChangesFocus(true);
        constraints_->setFixedHeight(4 * fontMetrics().height());
        budget_->setBudget({.seconds = 60});
        QFormLayout* form = makeForm();
        QLabel* title = makeLabel("Further &constraints");
        title->setBuddy(constraints_);
        addField(form, "Then tune &for", budget_);
        form->setRowVisible(budget_, !hasFile_ && !isLive());
        layOut({makeParagraph("The search keeps to the values that are ticked.", "muted"),
                {named(scrolling(frameOf(knobs_)), "knobs", "Knobs"), 1},
                title,
                constraints_,
                form,
                save_},
               usualSpacing);
        save_->setVisible(hasFile_);
        resize(QSize(44, 28) * fontMetrics().height());
    }

    /// Without a run, the file is the only place for it.
    void followRun() {
        save_->setChecked(hasFile_ && (save_->isChecked() || !isLive()));
        save_->setEnabled(isLive());
    }

    void present(const SteeredTask& steered, const SpaceEdits& proposed) {
        task_ = steered;
        Config unticked = steered.edits.excluded;
        unticked.insert(unticked.end(), proposed.excluded.begin(), proposed.excluded.end());
        QWidget* previous = this;
        for (const Knob& knob : steered.tunable->widenedSpace(steered.edits.added).knobs) {
            const KnobRow& row = rows_.emplace_back(rowFor(knob, unticked));
            knobs_->addRow(makeLabel(qtText(knob.name)), hbox({{row.values, 1}, {row.more, 0, Qt::AlignTop}}));
            row.more->setVisible(hasFile_);
            setTabOrder(previous, row.values);
            setTabOrder(row.values, row.more);
            previous = row.more;
        }
        setTabOrder(previous, constraints_);
        std::vector<std::string> constraints = steered.edits.constraints;
        constraints.insert(constraints.end(), proposed.constraints.begin(), proposed.constraints.end());
        constraints_->setPlainText(qtText(join(constraints, "\n")));
        acceptButton()->setEnabled(true);
        if (!rows_.empty()) {
            rows_.front().values->setFocus();
        }
    }

    KnobRow rowFor(Knob knob, const Config& unticked) const {
        constexpr std::size_t mostSteps = 32;
        const QString name = qtText(knob.name);
        auto* values = named(new ValueList, qPrintable("values " + name), "Values of " + name);
        QString range;
        if (knob.isRange && knob.values.size() > mostSteps) {
            range = qtText(concat("From ", textOf(knob.values.front()), " to ", textOf(knob.values.back()),
                                  "; a constraint narrows that"));
            std::erase_if(knob.values, [&](const KnobValue& value) {
                return std::ranges::count(unticked, std::pair(knob.name, value)) == 0;
            });
        }
        for (const KnobValue& value : knob.values) {
            auto* item = new QListWidgetItem(qtText(analysis::labelOf(value)), values);
            item->setCheckState(std::ranges::count(unticked, std::pair(knob.name, value)) > 0 ? Qt::Unchecked
                                                                                              : Qt::Checked);
        }
        if (!range.isEmpty()) {
            (new QListWidgetItem(range, values))->setFlags(Qt::NoItemFlags);
        }
        auto* more = named(new QLineEdit, qPrintable("more " + name), "Values to add to " + name);
        more->setPlaceholderText("Add a value");
        more->setMaximumWidth(7 * fontMetrics().height());
        return {knob, values, more};
    }

    /// Throws InputError.
    SpaceEdits wanted() const {
        SpaceEdits edits{.added = task_.edits.added};
        for (const KnobRow& row : rows_) {
            for (int position = 0; position < std::ssize(row.knob.values); ++position) {
                if (row.values->item(position)->checkState() != Qt::Checked) {
                    edits.excluded.emplace_back(row.knob.name, row.knob.values[position]);
                }
            }
        }
        const Space space = task_.tunable->widenedSpace(edits.added);
        for (const KnobRow& row : rows_) {
            const std::string more = row.more->text().trimmed().toStdString();
            for (const auto& setting :
                 more.empty() ? Config() : valuesIn(space, concat(row.knob.name, "=", more), NewValues::Allow)) {
                std::erase(edits.excluded, setting);
                if (!hasValue(space, setting) && std::ranges::count(edits.added, setting) == 0) {
                    edits.added.push_back(setting);
                }
            }
        }
        for (const QString& line : constraints_->toPlainText().split('\n')) {
            if (!line.trimmed().isEmpty()) {
                edits.constraints.push_back(line.trimmed().toStdString());
            }
        }
        return edits;
    }

    void submit() {
        SpaceEdits edits;
        try {
            edits = wanted();
        } catch (const InputError& error) {
            messages()->showProblem(Problem(error));
            return;
        }
        const bool live = isLive();
        const auto work = [tasks = tasks_, edits, live, saves = save_->isChecked()](const Study& study) {
            const SteeredTask task = steeredTask(study, tasks.back());
            editedSpace(*task.tunable, edits);
            if (live) {
                // What the run holds against the file must go before the file is saved.
                SpaceEdits kept = task.edits;
                std::erase_if(kept.excluded,
                              [&](const auto& one) { return std::ranges::count(edits.excluded, one) == 0; });
                std::erase_if(kept.constraints,
                              [&](const auto& one) { return std::ranges::count(edits.constraints, one) == 0; });
                steerTo(study, tasks, saves ? kept : edits);
            }
            return saves ? task.tunable->save(edits) : std::filesystem::path();
        };
        const auto done = [this, edits, live](const std::filesystem::path& saved) {
            if (!saved.empty()) {
                bench_.messages()->showNotice(savedText(saved));
            } else if (!live) {
                controller().start({.study = controller().file(),
                                    .budget = budget_->budget(),
                                    .controls = controlsBetween(task_.edits, edits, tasks_.back())});
            }
            controller().poll();
            accept();
        };
        acceptButton()->setEnabled(false);
        controller().query(this, work, done, [this](const QString& message) {
            messages()->showProblem(message);
            acceptButton()->setEnabled(true);
        });
    }

    Workbench& bench_;
    /// The one whose space is shown is the last.
    std::vector<std::string> tasks_;
    bool hasFile_;
    SteeredTask task_;
    std::vector<KnobRow> rows_;
    QFormLayout* knobs_;
    QPlainTextEdit* constraints_;
    QCheckBox* save_;
    BudgetField* budget_;
};

} // namespace

void askForSpace(Workbench& bench, int task, const SpaceEdits& proposed) {
    (new SpaceDialog(bench, task, proposed))->open();
}

void excludeValue(Workbench& bench, int task, const Config::value_type& setting) {
    StudyController* controller = bench.controller();
    if (!controller->status().steerable()) {
        askForSpace(bench, task, {.excluded = {setting}});
        return;
    }
    const std::vector<std::string> tasks = tasksSteeredWith(*controller->data(), task);
    const auto refuse = [&bench](const QString& message) { bench.messages()->showProblem(message); };
    const auto save = [&bench, controller, id = tasks.back(), setting, refuse] {
        controller->query(
            &bench, [=](const Study& study) { return steeredTask(study, id).tunable->save({.excluded = {setting}}); },
            [&bench](const std::filesystem::path& file) { bench.messages()->showNotice(savedText(file)); }, refuse);
    };
    const auto exclude = [tasks, setting](const Study& study) {
        for (const std::string& id : tasks) {
            steer(study, {Control::Action::Exclude, id, textOf(Config{setting})});
        }
        return true;
    };
    const auto done = [&bench, setting, save, hasFile = !controller->data()->tasks()[task].task.isOperator()](bool) {
        bench.messages()->showNotice(QString("The search now leaves out %1.").arg(qtText(textOf(Config{setting}))));
        if (hasFile) {
            bench.messages()->offer("Save to the kernel file", save);
        }
    };
    controller->query(&bench, exclude, done, refuse);
}

} // namespace tw::ui
