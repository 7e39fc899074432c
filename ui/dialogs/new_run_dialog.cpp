#include "ui/dialogs/new_run_dialog.h"

#include "engine/base/error.h"
#include "engine/study/latest_run.h"
#include "engine/study/study.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_settings.h"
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
    : Dialog(parent, "New Run", "newRunDialog", "runProblem", makeButton("Start tuning", "start", "primary")),
      workload_(new WorkloadField), options_(new OptionFields),
      study_(named(new QLineEdit(study), "study", "Study file")),
      command_(named(makeCodeBox(2), "commandLine", "The equal command line")) {
    command_->setPlaceholderText("It appears once the tasks are known.");
    study_->setToolTip("A study that exists is never overwritten: the run is added to it.");
    buildLayout();
    workload_->setFocus();

    connect(workload_, &WorkloadField::changed, this, &NewRunDialog::suggestDefaults);
    connect(options_, &OptionFields::changed, this, &NewRunDialog::refresh);
    connect(study_, &QLineEdit::textChanged, this, &NewRunDialog::refresh);
    connect(acceptButton(), &QPushButton::clicked, this, [this] {
        acceptButton()->setEnabled(false);
        messages()->hide();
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
            messages()->showProblem(message);
        });
}

void NewRunDialog::buildLayout() {
    QFormLayout* place = makeForm();
    addField(place, "&Save as study", study_, withBrowseButton(study_, [this] {
                 chooseFile(this, "Save the Study As", QFileDialog::AnyFile, QString("Studies (*%1)").arg(studySuffix),
                            study_->text(), [this](const QString& path) { study_->setText(path); });
             }));
    layOut({{hbox({{workload_, 1}, options_}, 22), 1}, place, commandLineBox(command_)}, 8);
    resize((QSize(66, 44) * fontMetrics().height()).boundedTo(screen()->availableSize() - QSize(0, 40)));
}

void NewRunDialog::suggestDefaults() {
    if (const auto& workload = workload_->workload()) {
        options_->suit(workload_->tasks(), workload_->gpuApi(), kindFor(*workload).name() == modelKind);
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
        messages()->hide();
    }
    try {
        if (const TuningRequest wanted = request(); wanted.workload && !wanted.study.empty()) {
            command = qtText(commandLineOf(wanted));
        }
    } catch (const InputError& error) {
        optionsAreBad_ = true;
        messages()->showProblem(Problem(error));
    }
    acceptButton()->setEnabled(!command.isEmpty());
    command_->setPlainText(command);
}

void NewRunDialog::showProblem(const QString& message) {
    refresh();
    messages()->showProblem(message);
}

} // namespace tw::ui
