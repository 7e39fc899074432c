#include "ui/dialogs/new_run_dialog.h"

#include "engine/base/error.h"
#include "engine/study/latest_run.h"
#include "engine/study/study.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_settings.h"
#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/dialogs/option_fields.h"
#include "ui/dialogs/workload_field.h"
#include "ui/session/background.h"
#include "ui/session/places.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>

namespace tw::ui {
namespace {

struct Defaults {
    Settings settings;
    std::vector<std::string> devices;
    /// The sizes that the study's model was given.
    std::string sizes;
};

/// Those of the user's settings file, or of the study's latest run.
Defaults readDefaults(const QString& studyFile) {
    Defaults defaults;
    if (const std::filesystem::path file = settingsFileOf({}); !file.empty()) {
        applySettingsFile(file, defaults.settings);
        defaults.devices = keysOf(readDevices(file));
    }
    if (QFileInfo::exists(studyFile)) {
        const Study study(enginePath(studyFile));
        if (const std::optional<Run> latest = latestOwnRun(study)) {
            defaults.settings.options = storedOptions(study);
            defaults.sizes = study.workload(latest->workload).options;
        }
    }
    return defaults;
}

} // namespace

NewRunDialog::NewRunDialog(const QString& source, const QString& study, QWidget* parent)
    : QDialog(parent), workload_(new WorkloadField), options_(new OptionFields),
      study_(named(new QLineEdit(study), "study", "Study file")),
      command_(named(makeCodeBox(2), "commandLine", "The equal command line")), problem_(new MessageBar(false)),
      start_(makeButton("Start tuning", "start", "primary")) {
    setWindowTitle("New Run");
    setObjectName("newRunDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    problem_->setObjectName("runProblem");
    command_->setPlaceholderText("It appears once the tasks are known.");
    study_->setToolTip("A study that exists is never overwritten: the run is added to it.");
    buildLayout();

    connect(workload_, &WorkloadField::changed, this, &NewRunDialog::suggestDefaults);
    connect(options_, &OptionFields::changed, this, &NewRunDialog::refresh);
    connect(study_, &QLineEdit::textChanged, this, &NewRunDialog::refresh);
    connect(start_, &QPushButton::clicked, this, [this] {
        start_->setEnabled(false);
        problem_->hide();
        emit submitted(request());
    });
    refresh();

    options_->setEnabled(false);
    const auto begin = [this, source](const Defaults& defaults) {
        options_->present(defaults.settings, defaults.devices);
        options_->setEnabled(true);
        workload_->propose(source, defaults.sizes);
    };
    fetchInBackground(
        this, [study] { return readDefaults(study); }, begin,
        [this, begin](const QString& message) {
            begin({});
            problem_->showProblem(message);
        });
}

void NewRunDialog::buildLayout() {
    auto* columns = new QHBoxLayout;
    columns->setSpacing(22);
    columns->addWidget(workload_, 1);
    columns->addWidget(options_);
    QFormLayout* place = makeForm();
    addField(place, "&Save as study", study_, withBrowseButton(study_, [this] {
                 chooseFile(this, "Save the Study As", QFileDialog::AnyFile, QString("Studies (*%1)").arg(studySuffix),
                            study_->text(), [this](const QString& path) { study_->setText(path); });
             }));

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(18, 14, 18, 14);
    layout->addLayout(columns, 1);
    layout->addSpacing(4);
    layout->addLayout(place);
    layout->addWidget(commandLineBox(command_));
    layout->addWidget(problem_);
    layout->addSpacing(4);
    layout->addWidget(dialogButtons(this, start_));
    resize((QSize(66, 44) * fontMetrics().height()).boundedTo(screen()->availableSize() - QSize(0, 40)));
}

void NewRunDialog::suggestDefaults() {
    if (const auto& workload = workload_->workload()) {
        options_->suggestBudget(workload_->taskCount());
        options_->offerAlgorithms(!workload_->isOwnKernel());
        if (study_->text() == suggestedStudy_) {
            suggestedStudy_ = newStudyPath(qtText(workload->source));
            study_->setText(suggestedStudy_);
        }
    }
    refresh();
}

TuningRequest NewRunDialog::request() const {
    const Settings settings = options_->settings();
    return {.study = enginePath(pathIn(study_)),
            .workload = workload_->workload(),
            .budget = settings.budget,
            .options = settings.options};
}

void NewRunDialog::refresh() {
    QString command;
    if (std::exchange(optionsAreBad_, false)) {
        problem_->hide();
    }
    try {
        if (const TuningRequest wanted = request(); wanted.workload && !wanted.study.empty()) {
            command = qtText(commandLineOf(wanted));
        }
    } catch (const InputError& error) {
        optionsAreBad_ = true;
        problem_->showProblem(Problem(error));
    }
    start_->setEnabled(!command.isEmpty());
    command_->setPlainText(command);
}

void NewRunDialog::showProblem(const QString& message) {
    refresh();
    problem_->showProblem(message);
}

} // namespace tw::ui
