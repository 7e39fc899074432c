#include "ui/steering/knob_dialog.h"

#include "engine/results/charts/wording.h"
#include "engine/trial/choices.h"
#include "engine/tuning/steering/steering.h"
#include "ui/common/widgets.h"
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

} // namespace

KnobDialog::KnobDialog(StudyController* controller, Purpose purpose, int task, int trial, QWidget* parent)
    : QDialog(parent), controller_(controller), purpose_(purpose), task_(controller->data()->tasks()[task].task.id),
      grid_(new QGridLayout), text_(named(new QLineEdit, "configText", "The same as text")), budget_(new BudgetField),
      command_(named(makeCodeBox(4), "commandLine", "The equal command line")), problem_(new MessageBar(false)),
      submit_(makeButton(purpose == Purpose::Try ? "Try it" : "Pin", "submit", "primary")) {
    const StudyData& data = *controller->data();
    const TaskEntry& entry = data.tasks()[task];
    setObjectName("knobDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    problem_->setObjectName("knobProblem");
    submit_->setEnabled(false);
    budget_->setBudget({.seconds = 60});
    origin_ = trial == Selection::none ? Config() : data.configOf(data.trials()[trial]);

    const QString dots = trial == Selection::none
                             ? QString()
                             : QString(" Dots mark the values of trial %1.").arg(data.trials()[trial].id);
    const QString title = entry.name.title + " · " + entry.name.detail;
    if (purpose == Purpose::Try) {
        setWindowTitle("Try a Config");
        buildLayout(title, "It is built, checked and timed as any other trial is." + dots);
        text_->setText(qtText(textOf(origin_)));
    } else {
        setWindowTitle("Pin Knobs");
        buildLayout(title, "The search keeps the values that you choose, and goes on among the other knobs." + dots);
        text_->setText(qtText(textOf(entry.steering.pins)));
        text_->setPlaceholderText("Nothing is pinned");
    }
    controller->query(
        this, [id = task_](const Study& study) { return spaceOfTask(study, id); },
        [this](const Space& space) { showKnobs(space); },
        [this](const QString& message) { problem_->showProblem(message); });
    connect(submit_, &QPushButton::clicked, this, &KnobDialog::submit);
}

void KnobDialog::buildLayout(const QString& title, const QString& explanation) {
    auto* knobs = new QWidget;
    knobs->setLayout(grid_);
    grid_->setContentsMargins(0, 0, 4, 0);
    grid_->setVerticalSpacing(6);
    grid_->setAlignment(Qt::AlignTop);
    auto* scroller = named(new QScrollArea, "knobs", "Knobs");
    scroller->setWidget(knobs);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);

    QFormLayout* form = makeForm();
    addField(form, "As &text", text_);
    addField(form, "Then tune &for", budget_);
    form->setRowVisible(budget_, purpose_ == Purpose::Pin && !controller_->status().steerable());
    auto* heading = new ElidedLabel;
    heading->setText(title);
    emphasise(heading, 1);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 14);
    layout->addWidget(heading);
    layout->addWidget(makeParagraph(explanation, "muted"));
    layout->addSpacing(6);
    layout->addWidget(scroller, 1);
    layout->addLayout(form);
    QWidget* commandBox = commandLineBox(command_);
    commandBox->setHidden(!controller_->status().steerable());
    layout->addWidget(commandBox);
    layout->addWidget(problem_);
    layout->addWidget(dialogButtons(this, submit_));
    resize(fontMetrics().height() * 46, 0);
}

void KnobDialog::showKnobs(const Space& space) {
    QWidget* previous = this;
    for (const Knob& knob : space.knobs) {
        const QString name = qtText(knob.name);
        auto* box = named(new QComboBox, qPrintable("knob " + name), name);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        if (purpose_ == Purpose::Pin) {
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
    if (purpose_ == Purpose::Try && origin_.empty()) {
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

void KnobDialog::writeText() {
    QStringList settings;
    for (const auto& [name, box] : knobs_) {
        if (box->currentData().isValid()) {
            settings << name + '=' + box->currentData().toString();
        }
    }
    text_->setText(settings.join(','));
    text_->setCursorPosition(0);
}

void KnobDialog::readText() {
    const QMap<QString, QString> values = valuesIn(text_->text());
    for (const auto& [name, box] : knobs_) {
        const int unnamed = purpose_ == Purpose::Pin ? 0 : -1;
        box->setCurrentIndex(values.contains(name) ? box->findData(values[name]) : unnamed);
    }
    check();
}

Control KnobDialog::control() const {
    const std::string value = text_->text().trimmed().toStdString();
    if (purpose_ == Purpose::Try) {
        return {Control::Action::Try, task_, value};
    }
    return {value.empty() ? Control::Action::Unpin : Control::Action::Pin, task_, value};
}

void KnobDialog::check() {
    command_->setPlainText(qtText(commandLineOf(controller_->file(), control())));
    submit_->setEnabled(false);
    const int edition = ++edition_;
    controller_->query(
        this,
        [control = control()](const Study& study) {
            if (control.action == Control::Action::Try) {
                return configToTry(study, control);
            }
            parsePoint(spaceOfTask(study, control.task), control.value);
            return Config();
        },
        [this, edition](const Config& config) {
            if (edition == edition_) {
                checked_ = config;
                problem_->hide();
                submit_->setEnabled(true);
            }
        },
        [this, edition](const QString& message) {
            if (edition == edition_) {
                problem_->showProblem(message);
            }
        });
}

void KnobDialog::submit() {
    submit_->setEnabled(false);
    if (purpose_ == Purpose::Try) {
        emit trying(checked_);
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

void KnobDialog::startRun() {
    const auto start = [this](const TuningRequest& request) {
        controller_->start(request);
        accept();
    };
    if (purpose_ == Purpose::Pin) {
        start({.study = controller_->file(), .budget = budget_->budget(), .controls = {control()}});
        return;
    }
    controller_->query(
        this, [control = control()](const Study& study) { return requestToTry(study, control); }, start,
        [this](const QString& message) { showProblem(message); });
}

void KnobDialog::showProblem(const QString& message) {
    problem_->showProblem(message);
    submit_->setEnabled(true);
}

} // namespace tw::ui
