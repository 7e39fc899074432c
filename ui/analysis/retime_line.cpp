#include "ui/analysis/retime_line.h"

#include "engine/actions/retime/retiming.h"
#include "ui/common/widgets.h"
#include "ui/session/study_controller.h"

#include <QPushButton>
#include <QRegularExpression>

#include <algorithm>
#include <utility>

namespace tw::ui {

RetimeLine::RetimeLine(StudyController* controller)
    : controller_(controller), button_(makeButton("Retime", "retime")), text_(named(makeParagraph(), "retimeVerdict")) {
    button_->setMinimumWidth(fontMetrics().horizontalAdvance("Retime") + 36);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setLayout(hbox({{button_, 0, Qt::AlignBottom}, {text_, 1}}, 10));
    connect(button_, &QPushButton::clicked, this, [this] { timing_ ? finish(std::nullopt) : start(); });
    connect(controller, &StudyController::opened, this, [this] {
        answers_.clear();
        finish(std::nullopt);
    });
}

void RetimeLine::offer(const TrialEntry& one, const TrialEntry& other) {
    offered_ = {std::min(one.id, other.id), std::max(one.id, other.id)};
    obstacle_ = controller_->data()->conditions().imported() ? "Another tuner's trials cannot be built here."
                : one.id == other.id                         ? "It takes two trials."
                : one.task != other.task                     ? "Only trials of one task can be timed in turn."
                : !one.seconds || !other.seconds             ? "A failed trial has no result to compare."
                                                             : "";
    present();
}

void RetimeLine::start() {
    timing_ = offered_;
    present();
    controller_->whenTrusted(
        job_.restart(), [this] { timeInTurn(); }, [this](const QString& problem) { finish(Answer{problem, true}); });
}

void RetimeLine::timeInTurn() {
    fetchInBackground(
        job_.context(),
        [request = RetimingRequest{.study = controller_->file(), .trials = *timing_, .watcher = job_.watcher()}] {
            return retime(request);
        },
        [this](const Retiming& result) {
            QStringList sentences{qtText(verdictText(result)).replace(QRegularExpression("(?<=\\d)x\\b"), "×")};
            for (const std::string& notice : result.notices) {
                sentences << qtText(notice);
            }
            finish(Answer{sentences.join(' ')});
        },
        [this](const QString& problem) { finish(Answer{problem, true}); });
}

void RetimeLine::finish(const std::optional<Answer>& answer) {
    job_.abandon();
    if (const std::optional<Pair> pair = std::exchange(timing_, std::nullopt); pair && answer) {
        answers_[*pair] = *answer;
    }
    present();
}

void RetimeLine::present() {
    const auto known = timing_ ? answers_.end() : answers_.find(offered_);
    button_->setText(timing_ ? "Cancel" : "Retime");
    button_->setEnabled(timing_ || obstacle_.isEmpty());
    setRole(text_, known == answers_.end() ? "muted" : known->second.isProblem ? "failure" : "");
    if (timing_) {
        text_->setText(
            QString("Building trials %1 and %2, and timing them in turn…").arg((*timing_)[0]).arg((*timing_)[1]));
    } else if (known != answers_.end()) {
        text_->setText(known->second.text);
    } else {
        text_->setText(obstacle_.isEmpty() ? "Times the two in turn. The study's results stay as they are."
                                           : obstacle_);
    }
    button_->setAccessibleDescription(text_->text());
}

} // namespace tw::ui
