#include "ui/failures/rerun_line.h"

#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/session/study_controller.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

QString resultOf(const Rerun& rerun) {
    const Trial& trial = rerun.trial;
    const QString name = QString("Trial %1 ").arg(trial.id);
    if (trial.outcome.ok()) {
        return name + (rerun.before.ok() ? "passes again: " : "passes now: ") + timeText(trial.seconds.value_or(0)) +
               " a call.";
    }
    return name + (failedAlike(trial.outcome, rerun.before)
                       ? "fails as before."
                       : "fails now with: " + windowText(storedMessage(trial.outcome.message)));
}

QString resultOf(const std::vector<Rerun>& reruns) {
    QStringList sentences = {reruns.size() == 1 ? resultOf(reruns.front()) : qtText(summaryOf(reruns))};
    for (const Rerun& rerun : reruns) {
        if (rerun.storedAs) {
            sentences << "The study has the new results.";
        }
        for (const std::string& notice : rerun.notices) {
            sentences << qtText(notice);
        }
    }
    sentences.removeDuplicates();
    return sentences.join(' ');
}

} // namespace

RerunLine::RerunLine(StudyController* controller, const char* object)
    : controller_(controller), text_(makeParagraph()), button_(makeButton(QString(), "endRerun", "quiet")) {
    text_->setObjectName(object);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(6, 2, 0, 2);
    row->addWidget(text_, 1);
    row->addWidget(button_, 0, Qt::AlignTop);
    connect(button_, &QPushButton::clicked, this, [this] { finish(busy_ ? "The rerun was cancelled." : ""); });
    connect(controller->data(), &StudyData::wasReset, this, [this] { finish({}); });
    // The program waits for its threads before it ends.
    connect(qApp, &QCoreApplication::aboutToQuit, this, [this] { token_.renew(); });
    hide();
}

void RerunLine::start(RerunRequest request) {
    token_.renew();
    request.study = controller_->file();
    request.watcher = token_.watcher();
    busy_ = true;
    const std::size_t total = request.trials.size();
    const auto showProgress = [this, total, first = request.trials.front(), live = token_.isLive()](std::size_t done) {
        if (live()) { // The token dies with this widget.
            setText(total == 1 ? QString("Rerunning trial %1…").arg(first)
                               : QString("Rerunning %1 of %2…").arg(std::min(done + 1, total)).arg(total),
                    false);
        }
    };
    showProgress(0);
    emit busyChanged();
    const auto finishIfLive = [this, live = token_.isLive()](const QString& text, bool isProblem) {
        if (live()) {
            finish(text, isProblem);
        }
    };
    fetchInBackground(
        this,
        [request = std::move(request), showProgress] {
            std::size_t done = 0;
            return rerunTrials(request, [&](const Rerun&) {
                QMetaObject::invokeMethod(qApp, [showProgress, count = ++done] { showProgress(count); });
            });
        },
        [finishIfLive](const std::vector<Rerun>& reruns) { finishIfLive(resultOf(reruns), false); },
        [finishIfLive](const QString& message) { finishIfLive(message, true); });
}

void RerunLine::say(const QString& text, bool isProblem) {
    if (!busy_) {
        setText(text, isProblem);
    } else if (isProblem) {
        emit controller_->problem(text);
    }
}

void RerunLine::setText(const QString& text, bool isProblem) {
    text_->setText(text);
    setRole(text_, isProblem ? "failure" : "");
    button_->setText(busy_ ? "Cancel" : "Dismiss");
    setVisible(!text.isEmpty());
}

void RerunLine::finish(const QString& text, bool isProblem) {
    token_.renew();
    const bool wasBusy = std::exchange(busy_, false);
    setText(text, isProblem);
    if (wasBusy) {
        emit busyChanged();
        QMetaObject::invokeMethod(controller_, &StudyController::poll, Qt::QueuedConnection);
    }
}

} // namespace tw::ui
