#include "engine/tuning/trial_recorder.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/tuning/full_disk.h"
#include "engine/tuning/pairings.h"

#include <algorithm>
#include <numeric>

namespace tw {
namespace {

/// A failure on the device keeps what its build knew, such as the command and the source.
Outcome joined(Outcome built, Outcome ran) {
    ran.log.insert(0, built.log);
    if (!ran.ok()) {
        ran.facts.insert(ran.facts.begin(), built.facts.begin(), built.facts.end());
    } else if (std::string command = factOf(built, compileFact); !command.empty()) {
        setFact(ran, compileFact, std::move(command));
    }
    return ran;
}

/// Other programs only ever add time. One that shared the core throughout has doubled even the quickest sample.
double hopedSecondsOf(const Trial& trial, bool contended) {
    constexpr double usualSpread = 1.05;
    const double quickest = trial.samples.empty() ? *trial.seconds : std::ranges::min(trial.samples);
    return std::min(*trial.seconds, usualSpread * quickest) / (contended ? 2 : 1);
}

std::string handTrialText(const Trial& trial, std::optional<double> bestBefore) {
    const std::string start = concat("Trial ", trial.id, ", tried by hand, ");
    if (!trial.seconds) {
        return concat(start, "failed (", nameOf(trial.outcome.status), "): ", trial.outcome.message);
    }
    return concat(start, "took ", durationText(*trial.seconds),
                  bestBefore ? "; the best before it took " + durationText(*bestBefore) : "", ".");
}

} // namespace

void TrialRecorder::record(Attempt& attempt) {
    TaskSearch& task = context_.tasks[attempt.task];
    TrialRecord record{.drift = task.board.drift() * attempt.pace, .retryOf = attempt.retryOf};
    Trial& trial = record.trial;
    trial = {.run = context_.run.id, .task = task.task().id, .baseline = attempt.baseline, .config = attempt.config};
    trial.outcome = std::move(attempt.built->outcome);
    const bool contended = attempt.measured && attempt.measured->conditions.contended;
    if (attempt.measured) {
        takeMeasurement(record, attempt);
    } else if (trial.outcome.status == Status::BuildTimeout) {
        record.timeoutSeconds = context_.options.buildTimeoutSeconds;
    }
    if (!trial.outcome.ok() && (attempt.builtOnFullDisk || isDiskFull(context_.study.path()))) {
        refuseFullDisk(context_.study.path());
    }

    context_.enter("store");
    const std::optional<double> bestBefore = task.bestSeconds();
    const bool setsMark = trial.seconds && (trial.baseline || !bestBefore);
    openContest(context_, task);
    trial.id = context_.study.addTrial(record, setsMark ? &attempt.built->object : nullptr);
    if (setsMark) {
        task.follow(context_.study.standing(task.task(), context_.run.conditions));
    }
    if (trial.seconds) {
        attempt.candidate = {.trial = trial.id,
                             .config = attempt.config,
                             .baseline = attempt.baseline,
                             .seconds = *trial.seconds / attempt.pace,
                             .steadySeconds = *record.steadySeconds(),
                             .module = attempt.module,
                             .object = std::move(attempt.built->object),
                             .pace = attempt.pace,
                             .hopedSeconds = hopedSecondsOf(trial, contended) / attempt.pace};
    }
    if (attempt.origin == Attempt::Origin::Hand) {
        context_.inform(handTrialText(trial, bestBefore));
    }
    announce(task, record);
}

void TrialRecorder::takeMeasurement(TrialRecord& record, Attempt& attempt) {
    MeasureReply& reply = *attempt.measured;
    if (context_.timesLocally()) {
        // Loading, checking and warming up are what is left when the samples are taken out.
        const double timed = reply.callsPerSample * std::accumulate(reply.samples.begin(), reply.samples.end(), 0.0);
        context_.run.profile["check"] -= timed;
        context_.run.profile["time"] += timed;
    }
    Trial& trial = record.trial;
    trial.outcome = joined(std::move(trial.outcome), std::move(reply.outcome));
    trial.seconds = reply.seconds;
    trial.samples = std::move(reply.samples);
    trial.module = attempt.module;
    if (trial.outcome.status == Status::RunTimeout && !reply.cutShort) {
        record.timeoutSeconds = attempt.runTimeoutSeconds;
    }
    // One disturbed trial is what the controls are for; only many are worth a word.
    contendedTrials_ += reply.conditions.contended ? 1 : 0;
    reply.conditions.contended = contendedTrials_ > 5 + context_.trials / 5;
    context_.warnAbout(reply.conditions);
}

void TrialRecorder::announce(TaskSearch& task, const TrialRecord& record) {
    const Trial& trial = record.trial;
    const int failed = trial.outcome.ok() ? 0 : 1;
    task.count(trial);
    if (trial.seconds) {
        task.verified = false;
    } else {
        lastFailure_ = trial.outcome;
    }
    ++context_.trials;
    context_.failures += failed;
    context_.progress.trials += record.retryOf ? 0 : 1;
    context_.progress.failures += failed;
    context_.turnTo(task);
    context_.progress.currentSeconds = trial.seconds;
    context_.progress.currentGflops = gflopsOf(task.task().flop, trial.seconds);
    context_.listener.trialFinished(*context_.study.trial(trial.id));
    context_.report();

    // Trials that were already on other devices do not take the decision back, unless one succeeds.
    const bool wasHopeless = task.hopeless;
    task.hopeless = task.isHopelessAfter(trial.outcome) || (wasHopeless && !trial.seconds);
    task.steered = task.steered || task.hopeless != wasHopeless;
    if (task.hopeless && !wasHopeless) {
        context_.warn(concat("Stopped tuning ", task.task().id, ", whose first trials all failed alike (",
                             nameOf(trial.outcome.status), "): ", trial.outcome.message));
    }
}

} // namespace tw
