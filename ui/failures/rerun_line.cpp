#include "ui/failures/rerun_line.h"

#include "ui/common/remedies.h"
#include "ui/common/widgets.h"
#include "ui/session/study_controller.h"

#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

QString resultOf(const Rerun& rerun) {
    const Trial& trial = rerun.trial;
    const QString start = QString("Trial %1 ").arg(trial.id) + qtText(fateText(rerun));
    if (trial.outcome.ok()) {
        return start + ": " + qtText(resultText(rerun, localNumber)) + '.';
    }
    return start +
           (fateOf(rerun) == Fate::FailsAsBefore ? "." : ": " + windowText(storedMessage(trial.outcome.message)));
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
    : controller_(controller), text_(named(makeParagraph(), object)),
      button_(makeButton(QString(), "endRerun", "quiet")) {
    setLayout(hbox({{text_, 1}, {button_, 0, Qt::AlignTop}}, usualSpacing, {6, 2, 0, 2}));
    connect(button_, &QPushButton::clicked, this, [this] { finish(busy_ ? "The rerun was cancelled." : ""); });
    connect(controller->data(), &StudyData::wasReset, this, [this] { finish({}); });
    hide();
}

void RerunLine::start(RerunRequest request) {
    rerunning_.abandon();
    request.study = controller_->file();
    request.watcher = rerunning_.watcher();
    busy_ = true;
    results_.clear();
    emit resultsChanged();
    const std::size_t total = request.trials.size();
    const auto showProgress = [this, total, first = request.trials.front()](std::size_t done) {
        setText(total == 1 ? QString("Rerunning trial %1…").arg(first)
                           : QString("Rerunning %1 of %2…").arg(std::min(done + 1, total)).arg(total),
                false);
    };
    showProgress(0);
    emit busyChanged();
    const auto add = [this, showProgress](const Rerun& rerun) {
        results_.push_back(rerun);
        showProgress(results_.size());
        emit resultsChanged();
    };
    const auto fail = [this](const QString& message) { finish(message, true); };
    const auto rerun = [this, request = std::move(request), add, fail] {
        fetchInBackground(
            rerunning_.context(), [request, report = rerunning_.relay(add)] { return rerunTrials(request, report); },
            [this](const std::vector<Rerun>& reruns) {
                results_ = reruns;
                finish(resultOf(reruns));
            },
            fail);
    };
    controller_->whenTrusted(rerunning_.context(), rerun, fail);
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
    rerunning_.abandon();
    const bool wasBusy = std::exchange(busy_, false);
    setText(text, isProblem);
    if (text.isEmpty()) {
        results_.clear();
    }
    emit resultsChanged();
    if (wasBusy) {
        emit busyChanged();
        QMetaObject::invokeMethod(controller_, &StudyController::poll, Qt::QueuedConnection);
    }
}

} // namespace tw::ui
