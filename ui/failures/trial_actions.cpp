#include "ui/failures/trial_actions.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/inspection.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/failures/rerun_line.h"
#include "ui/session/study_controller.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace tw::ui {

TrialActions::TrialActions(StudyController* controller, std::function<void()> edit)
    : controller_(controller), rerun_(makeButton("Rerun", "rerunTrial", "quiet")),
      edit_(makeButton("Open in Editor", "openInEditor", "quiet")),
      copy_(makeButton("Copy command", "copyCommand", "quiet")),
      save_(makeButton("Save reproduction…", "saveReproduction", "quiet")),
      line_(new RerunLine(controller, "trialNews")),
      buttons_(hbox({hbox({rerun_, edit_, Filler()}, 0), hbox({copy_, save_, Filler()}, 0), {Filler(), 1}}, 0)) {
    setRole(this, "footer");
    rerun_->setToolTip("Build, check and time this config again");
    edit_->setToolTip(
        "Open the source at the current line, or where the trial failed. Finding a crash's line runs your compiler.");
    copy_->setToolTip("Copy the compiler's or the program's commands, or the one that repeats the trial");
    save_->setToolTip("Save a folder that builds and checks this trial without Tunewright");
    setLayout(vbox({line_, buttons_}, 2, {6, 5, 2, 5}));

    connect(line_, &RerunLine::busyChanged, this, [this] { rerun_->setEnabled(!line_->isBusy()); });
    connect(rerun_, &QPushButton::clicked, this, [this] { line_->start({.trials = {trial_}, .store = replaceable_}); });
    connect(edit_, &QPushButton::clicked, this, std::move(edit));
    connect(copy_, &QPushButton::clicked, this, [this] {
        QGuiApplication::clipboard()->setText(command_);
        line_->say("The command is on the clipboard.");
    });
    connect(save_, &QPushButton::clicked, this, &TrialActions::askForFolder);
}

void TrialActions::setTrial(const Trial& trial, bool buildable, bool hasSource, const std::string& command) {
    if (std::exchange(trial_, trial.id) != trial.id) {
        line_->say({});
    }
    // Under the same limit a timeout has nothing new to tell the study.
    replaceable_ = deservesRetry(trial.outcome) && !isTimeout(trial.outcome.status);
    command_ = qtText(command.empty() ? trial.command : command);
    setVisible(buildable);
    copy_->setEnabled(!command_.isEmpty());
    edit_->setVisible(hasSource);
    arrange();
}

void TrialActions::resizeEvent(QResizeEvent* event) {
    QFrame::resizeEvent(event);
    arrange();
}

void TrialActions::arrange() {
    // In a narrow panel or a wide font, the last buttons take a line of their own.
    const int wanted = rerun_->sizeHint().width() + (edit_->isHidden() ? 0 : edit_->sizeHint().width()) +
                       copy_->sizeHint().width() + save_->sizeHint().width();
    const int room = contentsRect().marginsRemoved(layout()->contentsMargins()).width();
    buttons_->setDirection(wanted <= room ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
}

void TrialActions::askForFolder() {
    const std::filesystem::path study = controller_->file();
    chooseFile(this, "Save a Reproduction as a New Folder", QFileDialog::AnyFile, {}, qtPath(study.parent_path()),
               [this, trial = trial_](const QString& folder) { save(trial, folder); })
        ->selectFile(qtPath(study.stem()) + QString("-trial-%1").arg(trial_));
}

void TrialActions::save(std::int64_t trial, const QString& folder) {
    const std::filesystem::path path = enginePath(folder);
    line_->say("Saving…");
    controller_->query(
        this, [trial, path](const Study& study) { return saveReproduction(study, trial, path); },
        [this, path](const auto& /*files*/) {
            line_->say("Saved " + qtPath(path.filename()) + ". Its README.md says how to run it.");
        },
        [this](const QString& message) { line_->say(message, true); });
}

} // namespace tw::ui
