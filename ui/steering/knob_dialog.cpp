#include "ui/steering/knob_dialog.h"

#include "engine/results/charts/wording.h"
#include "engine/trial/choices.h"
#include "engine/tuning/steering/control.h"
#include "engine/tuning/steering/steering.h"
#include "ui/common/job.h"
#include "ui/dialogs/fields.h"
#include "ui/session/study_controller.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr int knobsInARow = 2;

/// The values that a text such as "unroll=4, order=rows" gives, by knob.
QMap<QString, QString> valuesIn(const QString& text) {
    QMap<QString, QString> values;
    for (const QString& setting : text.split(',', Qt::SkipEmptyParts)) {
        values[setting.section('=', 0, 0).trimmed()] = setting.section('=', 1).trimmed();
    }
    return values;
}

/// Selects the next trial with this config, so that whoever tried it need not look for it.
void revealWhenTried(StudyController& controller, int task, const Config& config) {
    delete controller.findChild<QObject*>("awaitedTrial");
    auto* waiting = new QObject(&controller);
    waiting->setObjectName("awaitedTrial");
    const StudyData* data = controller.data();
    QObject::connect(data, &StudyData::aboutToReset, waiting, [waiting] { delete waiting; });
    QObject::connect(data, &StudyData::changed, waiting,
                     [=, selection = controller.selection(), seen = data->tasks()[task].trials.size()]() mutable {
                         for (const std::vector<int>& trials = data->tasks()[task].trials; seen < trials.size();
                              ++seen) {
                             if (std::ranges::is_permutation(data->configOf(data->trials()[trials[seen]]), config)) {
                                 selection->revealTrial(trials[seen]);
                                 delete waiting;
                                 return;
                             }
                         }
                     });
}

/// It stays open until the run has agreed, so that a refusal costs no typing.
class KnobDialog : public Dialog {
public:
    KnobDialog(StudyController* controller, KnobPurpose purpose, int task, int trial, QWidget* parent)
        : Dialog(parent, purpose == KnobPurpose::Try ? "Try a Config" : "Pin Knobs", "knobDialog", "knobProblem",
                 makeButton(purpose == KnobPurpose::Try ? "Try it" : "Pin", "submit", "primary")),
          controller_(controller), purpose_(purpose), task_(controller->data()->tasks()[task].task.id),
          grid_(new QGridLayout), text_(named(new QLineEdit, "configText", "The same as text")),
          budget_(new BudgetField), command_(named(makeCodeBox(4), "commandLine", "The equal command line")) {
        const StudyData& data = *controller->data();
        const TaskEntry& entry = data.tasks()[task];
        acceptButton()->setEnabled(false);
        budget_->setBudget({.seconds = 60});
        origin_ = trial == Selection::none ? Config() : data.configOf(data.trials()[trial]);

        const QString dots = trial == Selection::none
                                 ? QString()
                                 : QString(" Dots mark the values of trial %1.").arg(data.trials()[trial].id);
        if (purpose == KnobPurpose::Try) {
            buildLayout(entry.name.whole(), "It is built, checked and timed as any other trial is." + dots);
            text_->setText(qtText(textOf(origin_)));
        } else {
            buildLayout(entry.name.whole(),
                        "The search keeps the values that you choose, and goes on among the other knobs." + dots);
            text_->setText(qtText(textOf(entry.steering.pins)));
            text_->setPlaceholderText("Nothing is pinned");
        }
        controller->query(
            this, [id = task_](const Study& study) { return spaceOfTask(study, id); },
            [this](const Space& space) { showKnobs(space); },
            [this](const QString& message) { messages()->showProblem(message); });
        connect(&data, &StudyData::aboutToReset, this, &QDialog::reject);
        connect(acceptButton(), &QPushButton::clicked, this, &KnobDialog::submit);
    }

private:
    void buildLayout(const QString& title, const QString& explanation) {
        grid_->setContentsMargins(0, 0, 4, 0);
        grid_->setVerticalSpacing(6);
        grid_->setAlignment(Qt::AlignTop);

        QFormLayout* form = makeForm();
        addField(form, "As &text", text_);
        addField(form, "Then tune &for", budget_);
        form->setRowVisible(budget_, purpose_ == KnobPurpose::Pin && !controller_->status().steerable());
        auto* heading = new ElidedLabel;
        heading->setText(title);
        emphasise(heading, 1);

        QWidget* commandBox = commandLineBox(command_);
        QWidget* knobs = named(scrolling(frameOf(grid_)), "knobs", "Knobs");
        layOut({heading, makeParagraph(explanation, "muted"), Gap{6}, {knobs, 1}, Gap{6}, form, commandBox},
               usualSpacing);
        commandBox->setVisible(controller_->status().steerable());
        resize(fontMetrics().height() * 46, 0);
    }

    void showKnobs(const Space& space) {
        QWidget* previous = this;
        for (const Knob& knob : space.knobs) {
            const QString name = qtText(knob.name);
            auto* box = named(new QComboBox, qPrintable("knob " + name), name);
            box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
            if (purpose_ == KnobPurpose::Pin) {
                box->addItem("Searched");
            }
            for (const KnobValue& value : knob.values) {
                const bool ofOrigin = std::ranges::find(origin_, std::pair(knob.name, value)) != origin_.end();
                box->addItem(qtText(analysis::labelOf(value)) + (ofOrigin ? "  •" : ""), qtText(textOf(value)));
            }
            connect(box, &QComboBox::activated, this, &KnobDialog::writeText);
            const int place = static_cast<int>(knobs_.size());
            const int column = 2 * (place % knobsInARow);
            QLabel* label = makeLabel(fontMetrics().elidedText(name, Qt::ElideMiddle, 150));
            label->setIndent(column == 0 ? 0 : 14);
            grid_->addWidget(label, place / knobsInARow, column);
            grid_->addWidget(box, place / knobsInARow, column + 1);
            grid_->setColumnStretch(column + 1, 1);
            setTabOrder(std::exchange(previous, box), box);
            knobs_.emplace_back(name, box);
        }
        if (purpose_ == KnobPurpose::Try && origin_.empty()) {
            text_->setText(qtText(textOf(space.configAt(space.baseline))));
        }
        constexpr int mostRowsInView = 7;
        const int rowHeight = text_->sizeHint().height() + grid_->verticalSpacing();
        findChild<QScrollArea*>()->setMinimumHeight(std::min(grid_->rowCount(), mostRowsInView) * rowHeight + 4);
        text_->setCursorPosition(0);
        connect(text_, &QLineEdit::textChanged, this, &KnobDialog::readText);
        readText();
        if (!knobs_.empty()) {
            knobs_.front().second->setFocus();
        }
    }

    void writeText() {
        QStringList settings;
        for (const auto& [name, box] : knobs_) {
            if (box->currentData().isValid()) {
                settings << name + '=' + box->currentData().toString();
            }
        }
        text_->setText(settings.join(','));
        text_->setCursorPosition(0);
    }

    void readText() {
        const QMap<QString, QString> values = valuesIn(text_->text());
        for (const auto& [name, box] : knobs_) {
            const int unnamed = purpose_ == KnobPurpose::Pin ? 0 : -1;
            box->setCurrentIndex(values.contains(name) ? box->findData(values[name]) : unnamed);
        }
        check();
    }

    void check() {
        command_->setPlainText(qtText(commandLineOf(controller_->file(), control())));
        acceptButton()->setEnabled(false);
        controller_->query(
            checking_.restart(),
            [control = control()](const Study& study) {
                if (control.action == Control::Action::Try) {
                    return configToTry(study, control);
                }
                parsePoint(spaceOfTask(study, control.task), control.value);
                return Config();
            },
            [this](const Config& config) {
                checked_ = config;
                messages()->hide();
                acceptButton()->setEnabled(true);
            },
            [this](const QString& message) { messages()->showProblem(message); });
    }

    void submit() {
        acceptButton()->setEnabled(false);
        if (purpose_ == KnobPurpose::Try) {
            revealWhenTried(*controller_, controller_->data()->indexOfTask(task_), checked_);
        }
        if (!controller_->status().steerable()) {
            startRun();
            return;
        }
        const auto refuse = [this](const QString& message) { showProblem(message); };
        const auto send = [this, refuse] { controller_->steer(control(), this, [this] { accept(); }, refuse); };
        // Pins add up, so a knob that is to be searched again must first be let go.
        const StudyData& data = *controller_->data();
        const int task = data.indexOfTask(task_);
        if (control().action == Control::Action::Pin && task >= 0 && !data.tasks()[task].steering.pins.empty()) {
            controller_->steer({Control::Action::Unpin, task_}, this, send, refuse);
        } else {
            send();
        }
    }

    void startRun() {
        const auto start = [this](const TuningRequest& request) {
            controller_->start(request);
            accept();
        };
        if (purpose_ == KnobPurpose::Pin) {
            start({.study = controller_->file(), .budget = budget_->budget(), .controls = {control()}});
            return;
        }
        controller_->query(
            this, [control = control()](const Study& study) { return requestToTry(study, control); }, start,
            [this](const QString& message) { showProblem(message); });
    }

    void showProblem(const QString& message) {
        messages()->showProblem(message);
        acceptButton()->setEnabled(true);
    }

    Control control() const {
        const std::string value = text_->text().trimmed().toStdString();
        if (purpose_ == KnobPurpose::Try) {
            return {Control::Action::Try, task_, value};
        }
        return {value.empty() ? Control::Action::Unpin : Control::Action::Pin, task_, value};
    }

    StudyController* controller_;
    KnobPurpose purpose_;
    std::string task_;
    /// The trial's config, beside which the choices are shown.
    Config origin_;
    /// The whole config that the text stands for, once it has been found valid.
    Config checked_;
    std::vector<std::pair<QString, QComboBox*>> knobs_;
    Job checking_;

    QGridLayout* grid_;
    QLineEdit* text_;
    BudgetField* budget_;
    QPlainTextEdit* command_;
};

} // namespace

void askForKnobs(StudyController* controller, KnobPurpose purpose, int task, int trial, QWidget* parent) {
    (new KnobDialog(controller, purpose, task, trial, parent))->open();
}

} // namespace tw::ui
