#include "ui/dialogs/new_run_dialog.h"

#include "engine/search/tuner.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/dialogs/workload_field.h"
#include "ui/session/places.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QThread>

namespace tw::ui {
namespace {

QString tunerText(const QString& name) {
    static const QMap<QString, QString> meanings{{"auto", "recommended"}, {"xgb", "cost model"}, {"ga", "genetic"}};
    return meanings.contains(name) ? name + " (" + meanings[name] + ')' : name;
}

/// Takes milliseconds, but shows no trailing zeros.
class SecondsBox : public QDoubleSpinBox {
public:
    QString textFromValue(double value) const override {
        return locale().toString(value, 'f', QLocale::FloatingPointShortest).remove(locale().groupSeparator());
    }
};

QDoubleSpinBox* makeSeconds(const char* object, const QString& spoken, double least) {
    auto* box = named(new SecondsBox, object, spoken);
    box->setDecimals(3);
    box->setRange(least, 86'400);
    box->setSuffix(" s");
    return box;
}

} // namespace

NewRunDialog::NewRunDialog(const QString& source, const QString& study, QWidget* parent)
    : QDialog(parent), workload_(new WorkloadField(source)), budget_(new BudgetField),
      earlyStopping_(named(new QSpinBox, "earlyStopping", "Leave a task after this many trials without a gain")),
      tuner_(named(new QComboBox, "tuner", "Tuner")), threads_(named(new QSpinBox, "threads", "Threads")),
      buildTimeout_(makeSeconds("buildTimeout", "Build timeout", 0.001)),
      runTimeout_(makeSeconds("runTimeout", "Run timeout", 0)),
      winograd_(named(new QCheckBox("Allow Winograd and Strassen"), "winograd", "Allow Winograd and Strassen")),
      study_(named(new QLineEdit(study), "study", "Study file")),
      command_(named(makeCodeBox(3), "commandLine", "The equal command line")), problem_(new MessageBar(false)),
      start_(makeButton("Start tuning", "start", "primary")) {
    setWindowTitle("New Run");
    setObjectName("newRunDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    problem_->setObjectName("runProblem");
    command_->setPlaceholderText("It appears once the tasks are known.");

    auto* columns = new QHBoxLayout;
    columns->setSpacing(22);
    columns->addWidget(workload_, 1);
    columns->addLayout(buildOptions());
    auto* commandTitle = new QHBoxLayout;
    commandTitle->addWidget(makeHeading("The same on the command line"), 1);
    commandTitle->addWidget(makeCopyButton(command_, "Copy the command line"));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 16, 18, 14);
    layout->addLayout(columns, 1);
    layout->addSpacing(4);
    QFormLayout* place = makeForm();
    addField(place, "&Save as study", study_, withBrowseButton(study_, [this] {
                 chooseFile(this, "Save the Study As", QFileDialog::AnyFile, QString("Studies (*%1)").arg(studySuffix),
                            study_->text(), [this](const QString& path) { study_->setText(path); });
             }));
    study_->setToolTip("A study that exists is never overwritten: the run is added to it.");
    layout->addLayout(place);
    layout->addLayout(commandTitle);
    layout->addWidget(command_);
    layout->addWidget(problem_);
    layout->addSpacing(4);
    layout->addWidget(dialogButtons(this, start_));
    resize(fontMetrics().height() * 64, fontMetrics().height() * 44);

    connect(workload_, &WorkloadField::changed, this, &NewRunDialog::suggestDefaults);
    connect(study_, &QLineEdit::textChanged, this, &NewRunDialog::refresh);
    connect(start_, &QPushButton::clicked, this, [this] {
        start_->setEnabled(false);
        problem_->hide();
        emit submitted(request());
    });
    refresh();
}

QLayout* NewRunDialog::buildOptions() {
    const TuningOptions defaults;
    budget_->setBudget(defaultBudget(1));
    suggestedBudget_ = budget_->budget();
    earlyStopping_->setRange(0, 1'000'000);
    earlyStopping_->setSingleStep(50);
    earlyStopping_->setSpecialValueText("Off");
    earlyStopping_->setSuffix(" trials");
    earlyStopping_->setToolTip("A task ends after this many trials without a new best.");
    for (const std::string& name : tunerNames()) {
        tuner_->addItem(tunerText(qtText(name)), qtText(name));
    }
    tuner_->setCurrentIndex(tuner_->findData(qtText(defaults.tuner)));
    threads_->setRange(1, QThread::idealThreadCount());
    threads_->setToolTip("As many as your program will give each kernel.");
    buildTimeout_->setValue(defaults.buildTimeoutSeconds);
    runTimeout_->setSpecialValueText("Automatic");
    runTimeout_->setToolTip("Automatic is 10 s, or more where the baseline is slow.");
    winograd_->setChecked(defaults.winograd);
    winograd_->setToolTip("They are often faster, but round differently from the direct algorithm.");

    QFormLayout* form = makeForm();
    form->addRow(makeHeading("How"));
    addField(form, "&Budget", budget_);
    addField(form, "&Early stopping", earlyStopping_);
    addField(form, "&Tuner", tuner_);
    addField(form, "&Kernel threads", threads_);
    addField(form, "B&uild timeout", buildTimeout_);
    addField(form, "&Run timeout", runTimeout_);
    form->addRow(winograd_);

    connect(budget_, &BudgetField::changed, this, &NewRunDialog::refresh);
    connect(tuner_, &QComboBox::currentIndexChanged, this, &NewRunDialog::refresh);
    connect(winograd_, &QCheckBox::toggled, this, &NewRunDialog::refresh);
    for (QSpinBox* box : {earlyStopping_, threads_}) {
        connect(box, &QSpinBox::valueChanged, this, &NewRunDialog::refresh);
    }
    for (QDoubleSpinBox* box : {buildTimeout_, runTimeout_}) {
        connect(box, &QDoubleSpinBox::valueChanged, this, &NewRunDialog::refresh);
    }
    return form;
}

void NewRunDialog::suggestDefaults() {
    if (const auto& workload = workload_->workload()) {
        if (budget_->budget() == suggestedBudget_) {
            budget_->setBudget(defaultBudget(workload_->taskCount()));
            suggestedBudget_ = budget_->budget();
        }
        if (study_->text() == suggestedStudy_) {
            suggestedStudy_ = newStudyPath(qtText(workload->source));
            study_->setText(suggestedStudy_);
        }
    }
    refresh();
}

TuningRequest NewRunDialog::request() const {
    Budget budget = budget_->budget();
    if (earlyStopping_->value() > 0) {
        budget.earlyStopping = earlyStopping_->value();
    }
    TuningOptions options;
    options.tuner = tuner_->currentData().toString().toStdString();
    options.threads = threads_->value();
    options.winograd = winograd_->isChecked();
    options.buildTimeoutSeconds = buildTimeout_->value();
    if (runTimeout_->value() > 0) {
        options.runTimeoutSeconds = runTimeout_->value();
    }
    return {
        .study = enginePath(pathIn(study_)), .workload = workload_->workload(), .budget = budget, .options = options};
}

void NewRunDialog::refresh() {
    const bool ready = workload_->workload() && !pathIn(study_).isEmpty();
    start_->setEnabled(ready);
    command_->setPlainText(ready ? qtText(commandLineOf(request())) : QString());
}

void NewRunDialog::showProblem(const QString& message) {
    problem_->showProblem(message);
    refresh();
}

} // namespace tw::ui
