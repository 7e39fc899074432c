#include "engine/trial/messages/model_messages.h"
#include "engine/workloads/workload.h"
#include "ui/common/widgets.h"
#include "ui/models/all_tasks.h"
#include "ui/models/workload_models.h"
#include "ui/panels/panels.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QProgressBar>
#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

using State = RunStatus::State;

QString activityText(const RunStatus& status, const StudyData& data) {
    QString task;
    for (std::size_t index = 0; index < data.tasks().size() && data.tasks().size() > 1; ++index) {
        if (data.tasks()[index].task.id == status.task) {
            task = QString(" task %1 of %2: ").arg(index + 1).arg(data.tasks().size()) + data.tasks()[index].name.title;
        }
    }
    switch (status.activity) {
    case Activity::Starting:
        return "Starting the workers…";
    case Activity::ChoosingPrecisions:
        return "Choosing precisions · " + qtText(status.stage);
    case Activity::Verifying:
        return QString(data.measuredUnit().ofTime ? "Timing" : "Running") + " the finalists again" +
               (task.isEmpty() ? task : " for" + task);
    case Activity::TimingModel:
        return "Timing the whole model";
    case Activity::WaitingForTurn:
        return "Waiting while another tuner on this machine times its kernels";
    case Activity::WaitingForRoom:
        return "Paused: the study's disk is full. Free some space, and the run goes on.";
    case Activity::WaitingForSave:
        return QString("Waiting for you to mend the %1. Save it, and the run goes on.")
            .arg(data.isOfProgram() ? "program" : "kernel");
    default:
        return "Tuning" + task;
    }
}

QString stateText(const RunStatus& status, const StudyData& data) {
    if (status.silent) {
        return "The program that is tuning this study has gone quiet. It may be suspended.";
    }
    if (data.conditions().imported() && !status.steerable()) {
        return status.busy() ? "Reading the log…" : "Imported. Tunewright has not checked these results.";
    }
    switch (status.state) {
    case State::Running:
        return activityText(status, data);
    case State::Paused:
        return "Paused. The budget's clock is stopped too.";
    case State::Stopping:
        return "Stopping…";
    case State::Elsewhere:
        return "Another program has this study. The window follows it live.";
    case State::Stopped:
        return "Stopped. Resume to spend the rest of the budget and verify the winners.";
    case State::Interrupted:
        return "The last run was interrupted. Its trials are safe; resume to finish it.";
    case State::Failed:
        return "The last run failed.";
    default:
        if (status.outdated) {
            return data.isOfProgram() ? "The program has changed. Update the results: only what differs is run again."
                                      : "The kernel has changed. Update the results: only what differs is timed again.";
        }
        if (!data.trials().empty() && !data.staleReason(data.trials().back()).isEmpty()) {
            return "These results no longer hold.";
        }
        if (status.unverified) {
            return "Finished, but some winners have not been timed again beside their baselines.";
        }
        return data.total().tasksWithResult == 0 ? "Finished."
               : data.isOfProgram()              ? "Finished. The best config is ready to export."
                                                 : "Finished. The best kernels are ready to export.";
    }
}

QString bestCaption(const TaskEntry& task, const StudyData& data) {
    if (!task.best) {
        return "Verdict";
    }
    const Score score = unitOf(task.task).score(task.best->lead().seconds);
    if (score.unit == score.unit.measured()) {
        return QString("Best: trial %1").arg(task.best->trial.id);
    }
    const QString text = "Best: " + scoreText(score);
    if (usesShortcut(task.best->trial.config)) {
        return text + ", counted by the direct algorithm";
    }
    return data.peak() ? text + ", " + percentText(score.value / data.peak()->gflops) + " of peak" : text;
}

QString gainOverBaselines(double gain, bool isTie, bool searching) {
    return !isTie ? gainText(gain) + " over the baselines" : searching ? "No gain yet" : "No gain found";
}

/// A measurement where the winners have one, and until then an earlier one, moved by what they have gained since.
std::optional<std::pair<QString, QString>> headlineOfModel(const StudyData& data, bool searching) {
    const Evaluation* whole = data.evaluation();
    const auto besidePeer = [](double speedup) { return gainText(speedup) + " the speed of " + peerName; };
    if (data.measuredWhole() != nullptr) {
        const QString gain = gainOverBaselines(whole->speedup, whole->tie, searching);
        QStringList facts{whole->sizes.empty() ? "Measured whole" : "Measured at " + qtText(whole->sizesText()),
                          !whole->peer ? QString()
                          : whole->tie ? "a tie with the baselines"
                                       : gain,
                          qtText(whole->limitText()), qtText(fileSizeText(whole->weightBytes)) + " of weights"};
        facts.removeAll(QString());
        return std::pair(!whole->peer       ? gain
                         : whole->peer->tie ? QString("A tie with ") + peerName
                                            : besidePeer(whole->peer->speedup),
                         facts.join(" · "));
    }
    const std::optional<double> gain = gainOfAllTasks(data);
    if (whole == nullptr || !whole->peer || !gain) {
        return std::nullopt;
    }
    return std::pair("About " + besidePeer(whole->peer->latency.seconds / whole->baseline.seconds * *gain),
                     "The baselines were measured whole; the tasks have gained an estimated " + gainText(*gain));
}

} // namespace

std::pair<QString, QString> headlineOf(const StudyData& data, bool searching) {
    const StudyData::Total& total = data.total();
    const QString results = QString("%1 of %2 tasks have a result").arg(total.tasksWithResult).arg(data.tasks().size());
    const QString caption = data.tasks().size() == 1 ? bestCaption(data.tasks().front(), data) : results;
    if (data.conditions().imported()) {
        return {"Measured by " + qtText(toolName(data.conditions())), caption};
    }
    if (const auto ofModel = headlineOfModel(data, searching)) {
        return *ofModel;
    }
    if (data.tasks().size() == 1) {
        const TaskEntry& task = data.tasks().front();
        const int best = data.indexOfBest(0);
        const QString stale = best < 0 ? QString() : data.staleReason(data.trials()[best]);
        return stale.isEmpty() ? std::pair(verdictOf(task), caption) : std::pair(QString("Stale results"), stale);
    }
    if (const std::optional<double> overall = gainOfAllTasks(data)) {
        const double gain = *overall;
        const QString verified = total.tasksVerified == 0 ? QString("not yet") : countText(total.tasksVerified);
        return {gainOverBaselines(gain, gain < 1.005, searching),
                QString(total.seconds ? "Estimated from the sum of %1 tasks, %2 verified"
                                      : "Geometric mean of %1 tasks, %2 verified")
                    .arg(data.tasks().size())
                    .arg(verified)};
    }
    return {total.tasksWithResult > 0 && total.tasksWithResult == std::ssize(data.tasks())
                ? "A baseline failed, so the gain is unknown"
                : "No verdict yet",
            data.tasks().empty() ? QString() : results};
}

namespace {

/// A value and its caption.
struct Figure {
    QLabel* value;
    QLabel* caption = new ElidedLabel("muted");

    explicit Figure(const char* object) : value(named(new ElidedLabel, object)) { emphasise(value, 1.1); }

    /// As wide as the longer sample, so that it stays put while its numbers change.
    QLayout* column(const QString& valueSample, const QString& captionSample) const {
        // Advances are rounded, and a text that lacks a fraction of a pixel loses three letters.
        value->setFixedWidth(2 + std::max(value->fontMetrics().horizontalAdvance(valueSample),
                                          caption->fontMetrics().horizontalAdvance(captionSample)));
        return vbox({value, caption}, 0);
    }

    /// For a unit whose name no sample foresaw. It never shrinks again.
    void makeRoom() const {
        const int wanted = value->fontMetrics().horizontalAdvance(value->text()) + 4;
        value->setFixedWidth(std::clamp(wanted, value->minimumWidth(),
                                        std::max(value->minimumWidth(), 18 * value->fontMetrics().height())));
    }

    void set(const QString& valueText, const QString& captionText) const {
        value->setText(valueText);
        caption->setText(captionText);
    }
};

/// The top of the study's page: what is happening, the controls, the verdict and the progress.
class RunBar : public QFrame {
public:
    explicit RunBar(const Workbench& bench)
        : controller_(bench.controller()), title_(new ElidedLabel("", Qt::ElideMiddle)),
          state_(new ElidedLabel("muted")), pauseOrResume_(makeButton(bench.command("pauseOrResume"))),
          stop_(makeButton(bench.command("stop"))), more_(makeButton(bench.command("addBudget"))),
          export_(makeButton(bench.command("export"))), progress_(named(new QProgressBar, "progress", "Budget spent")) {
        setRole(this, "bar");
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
        emphasise(title_, 1.1);
        setObjectName("runBar");
        title_->setObjectName("runTitle");
        state_->setObjectName("state");
        progress_->setTextVisible(false);
        progress_->setRange(0, 1000);
        pauseOrResume_->setMinimumWidth(fontMetrics().horizontalAdvance("Resume") + 36);

        timeLeft_.caption->setObjectName("rate");
        // These take their text's width where there is room, and leave the rest to what follows them.
        for (QLabel* label : {verdict_.value, peer_.value, peer_.caption}) {
            label->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
            label->setMinimumWidth(1);
        }
        verdict_.caption->setObjectName("verdictCaption");
        QBoxLayout* words = vbox({title_, state_}, 0);
        // The buttons that come and go stand first, in the order in which they go, so that no other ever moves.
        QBoxLayout* buttons = hbox({stop_, pauseOrResume_, more_, export_}, 6);
        setLayout(vbox({hbox({{words, 1},
                              time_.column("0.00 ms → 0.00 ms", "Estimated, baseline → best"),
                              trials_.column("000,000 trials", "None failed"),
                              timeLeft_.column("00 min 00 s left", "00.0 trials/s"),
                              buttons},
                             12, {12, 5, 12, 0}),
                        hbox({verdict_.value, {verdict_.caption, 1}, peer_.caption, peer_.value}, 10, {12, 0, 12, 0}),
                        progress_},
                       3));
        QSizePolicy policy = progress_->sizePolicy();
        policy.setRetainSizeWhenHidden(true);
        progress_->setSizePolicy(policy);
        setRole(progress_, "edge");
        connect(controller_, &StudyController::statusChanged, this, &RunBar::refresh);
    }

private:
    void refresh() {
        const RunStatus status = controller_->status();
        const StudyData& data = *controller_->data();
        const QString workload = workloadTitle(qtText(data.workload().source));
        title_->setText((workload.isEmpty() ? "New run" : workload) +
                        (status.attached ? " · attached to another program" : ""));
        state_->setText(stateText(status, data));
        state_->setToolTip(plainToolTip(state_->text()));

        const bool canResume = status.state == State::Paused || status.unfinished() || status.outdated;
        pauseOrResume_->setVisible(status.ours() || status.attached || canResume || status.unverified);
        stop_->setVisible(status.ours() || status.attached);
        more_->setVisible(!data.conditions().imported());
        progress_->setVisible(!data.conditions().imported());
        setRole(pauseOrResume_, canResume ? "primary" : "");
        setRole(export_, status.state == State::Finished && !canResume ? "primary" : "");
        showResult();
        showProgress(status);
    }

    void showResult() {
        const StudyData& data = *controller_->data();
        const auto [verdict, caption] = headlineOf(data, controller_->status().busy());
        verdict_.set(verdict, caption);

        const StudyData::Total& total = data.total();
        const bool single = data.tasks().size() == 1 && !workloadNamed(data.workload().kind).runsWhole();
        const std::optional<Best>& best = single ? data.tasks().front().best : std::nullopt;
        const Evaluation* whole = data.measuredWhole();
        const auto seconds = whole != nullptr ? whole->tuned.seconds : best ? best->trial.seconds : total.seconds;
        const auto baseline = whole != nullptr ? whole->baseline.seconds
                              : best           ? best->baselineSeconds()
                                               : total.baselineSeconds;
        const QString what = single ? (data.isOfProgram() ? data.measuredUnit().quantity() : "One call")
                             : data.conditions().imported() ? "Sum of the tasks"
                             : whole != nullptr             ? "Measured"
                                                            : "Estimated";
        const auto text = [&data](double cost) { return scoreText(data.measuredUnit().score(cost)); };
        time_.set(seconds ? (baseline ? text(*baseline) + " → " : "") + text(*seconds) : noValue(),
                  seconds || timesAddUp(data) ? what + (baseline ? ", baseline → best" : " at best")
                                              : "Each task has its own time");
        if (data.isOfProgram()) {
            time_.makeRoom();
        }
        for (QLabel* label : {verdict_.value, verdict_.caption, time_.value, time_.caption}) {
            label->setToolTip(plainToolTip(whole != nullptr
                                               ? qtText(whole->verdictText())
                                               : verdict + '\n' + caption +
                                                     (single || !total.seconds ? QString() : '\n' + estimateNote())));
        }
        const Evaluation* latest = data.evaluation();
        const bool hasPeer = latest != nullptr && latest->peer;
        peer_.set(hasPeer ? timeText(latest->peer->latency.seconds) : QString(),
                  hasPeer ? qtText(concat(peerName, ' ', latest->peer->version)) : QString());
    }

    void showProgress(const RunStatus& status) {
        const StudyData& data = *controller_->data();
        const std::int64_t failures = data.total().failures;
        trials_.set(countText(std::ssize(data.trials()), "trial"),
                    (failures == 0 ? "None" : countText(failures)) + " failed");
        setRole(trials_.caption, failures == 0 ? "muted" : "failure");

        const bool current = status.state == State::Running && status.trialsPerSecond > 0;
        const double average =
            status.elapsedSeconds > 0 ? static_cast<double>(status.trials) / status.elapsedSeconds : 0;
        const double rate = current ? status.trialsPerSecond : average;
        const QString pace = rate > 0 ? roundedText(rate) + " trials/s" : QString();
        if (data.conditions().imported()) {
            timeLeft_.set({}, {});
            return;
        }

        const QString spent = waitText(status.elapsedSeconds);
        timeLeft_.value->setToolTip(spent + " spent");
        if (status.state == State::Finished) {
            timeLeft_.set("Took " + spent, pace);
            progress_->setValue(progress_->maximum());
        } else {
            timeLeft_.set(status.secondsLeft ? waitText(*status.secondsLeft) + " left" : spent + " spent", pace);
            const double whole = status.secondsLeft ? status.elapsedSeconds + *status.secondsLeft : 0;
            progress_->setValue(whole > 0 ? static_cast<int>(progress_->maximum() * status.elapsedSeconds / whole) : 0);
        }
    }

    const StudyController* controller_;
    QLabel* title_;
    QLabel* state_;
    QPushButton* pauseOrResume_;
    QPushButton* stop_;
    QPushButton* more_;
    QPushButton* export_;
    QProgressBar* progress_;
    Figure verdict_{"verdict"}, time_{"time"}, peer_{"peerTime"}, trials_{"trialCount"}, timeLeft_{"timeLeft"};
};

} // namespace

QWidget* makeRunBar(const Workbench& bench) {
    return new RunBar(bench);
}

} // namespace tw::ui
