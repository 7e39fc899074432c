#include "ui/workbench.h"

#include "ui/common/widgets.h"
#include "ui/dialogs/new_run_dialog.h"
#include "ui/dialogs/trust_dialog.h"
#include "ui/session/study_controller.h"

#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

#include <utility>

namespace tw::ui {

void setCommandText(QAction* action, const QString& text) {
    const QString plain = QString(text).remove('&');
    action->setText(text);
    action->setIconText(plain.left(1) + plain.mid(1).toLower());
}

Workbench::Workbench()
    : controller_(new StudyController(this)), message_(new MessageBar("windowMessage")),
      page_(new StudyPage(controller_)), banners_(vbox({})) {
    connect(controller_, &StudyController::statusChanged, this, [this, wasOurs = false]() mutable {
        // What was said before a run began is no longer news.
        if (!std::exchange(wasOurs, controller_->status().ours()) && wasOurs) {
            message_->hide();
        }
    });
    connect(controller_, &StudyController::problem, message_, &MessageBar::showProblem);
    connect(controller_, &StudyController::noticed, this, [this](const Notice& notice) {
        message_->append(windowText(notice.message), notice.level == Notice::Level::Warning);
    });
    connect(controller_, &StudyController::commandsNeedTrust, this,
            [this](const QString& commands, const std::function<void(bool)>& answer) {
                askToTrust(this, commands, answer);
            });
    connect(controller_, &StudyController::runStarted, this, [this] {
        if (newRun_) {
            std::exchange(newRun_, nullptr)->accept();
        }
    });
    connect(controller_, &StudyController::runEnded, this, [this](const RunSummary& summary) {
        if (afterStop_) {
            std::exchange(afterStop_, {})();
        } else if (summary.state == RunState::Failed && newRun_) {
            newRun_->showProblem(windowText(summary.errorMessage));
        } else if (summary.state == RunState::Failed) {
            message_->showProblem(windowText(summary.errorMessage));
        }
    });
}

void Workbench::addGroup(QMenu* menu, Command::Group group) {
    groups_[group] = {menu, menu->addSeparator()};
}

void Workbench::addToGroup(Command::Group group, QAction* action) {
    const auto& [menu, end] = groups_.at(group);
    menu->insertAction(end, action);
}

QAction* Workbench::addCommand(const Command& command) {
    auto* action = new QAction(this);
    action->setObjectName(command.id);
    setCommandText(action, command.text);
    action->setShortcut(command.shortcut);
    // Otherwise macOS moves entries whose text holds "config" or "options" to the application's menu.
    action->setMenuRole(QAction::NoRole);
    addToGroup(command.group, action);
    connect(action, &QAction::triggered, this, command.run);
    const auto update = [action, enabled = command.enabled] { action->setEnabled(enabled()); };
    connect(controller_, &StudyController::statusChanged, action, update);
    for (const auto change : {&Selection::filterChanged, &Selection::trialChanged, &Selection::comparedTrialChanged}) {
        connect(controller_->selection(), change, action, update);
    }
    return action;
}

void Workbench::offerRun(const QString& source, const QString& study) {
    whenIdle("start another", [this, source, study] {
        newRun_ = new NewRunDialog(source, study, this);
        connect(newRun_, &NewRunDialog::submitted, controller_, &StudyController::start);
        newRun_->open();
    });
}

void Workbench::whenIdle(const QString& goal, const std::function<void()>& action) {
    const auto stopThenAct = [this, action] {
        if (controller_->status().ours()) {
            afterStop_ = action;
            controller_->stop();
        } else {
            action();
        }
    };
    if (!controller_->status().ours() || controller_->status().state == RunStatus::State::Stopping) {
        stopThenAct();
        return;
    }
    auto* question = new QMessageBox(QMessageBox::NoIcon, "Tunewright", "Stop this run and " + goal + '?', {}, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setInformativeText("Every finished trial is saved. Open the study again to resume where it stopped.");
    QPushButton* stop = makeButton("Stop the run", "stopRun", "primary");
    question->addButton(stop, QMessageBox::AcceptRole);
    question->addButton(makeButton("Keep tuning", "keepTuning"), QMessageBox::RejectRole);
    connect(stop, &QPushButton::clicked, this, stopThenAct);
    question->open();
}

} // namespace tw::ui
