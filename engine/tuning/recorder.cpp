#include "engine/tuning/recorder.h"

#include "engine/base/text.h"
#include "engine/toolchains/programs/output_digest.h"
#include "engine/trial/facts.h"
#include "engine/trial/score.h"
#include "engine/tuning/full_disk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tw {
namespace {

/// Other programs only ever add time. One that shared the core throughout has doubled even the quickest sample.
double hopedSecondsOf(const Trial& trial, bool contended) {
    constexpr double usualSpread = 1.05;
    const double quickest = trial.samples.empty() ? *trial.seconds : std::ranges::min(trial.samples);
    return std::min(*trial.seconds, usualSpread * quickest) / (contended ? 2 : 1);
}

Message handTrialNews(const Trial& trial, const Task& task, std::optional<double> bestBefore) {
    const std::string start = concat("Trial ", trial.id, ", tried by hand, ");
    if (!trial.seconds) {
        return {start, "failed (", nameOf(trial.outcome.status), "): ", storedMessage(trial.outcome.message)};
    }
    const Unit unit = unitOf(task).measured();
    const char* verb = unit.ofTime ? "took " : "scored ";
    return {start, verb, unit.score(*trial.seconds).text(),
            bestBefore ? concat("; the best before it ", verb, unit.score(*bestBefore).text()) : "", "."};
}

/// Counts a trial of this run.
bool isHopelessAfter(TaskRun& task, const Trial& trial) {
    constexpr int enoughFailures = 6;
    const Outcome& outcome = trial.outcome;
    // A program's limits follow its baseline, and each further trial may cost hours.
    if (task.task.isProgram() && trial.baseline && !outcome.ok()) {
        return true;
    }
    if (!factOf(outcome, noReferenceFact).empty() || (!outcome.ok() && !task.jobs.tunable().canCheck())) {
        return true;
    }
    if (!task.firstOutcome) {
        task.firstOutcome = outcome;
    }
    if (task.contest.bestSeconds() || !failedAlike(outcome, *task.firstOutcome)) {
        task.failuresAlike.reset();
    }
    return task.failuresAlike && ++*task.failuresAlike >= enoughFailures;
}

} // namespace

void Recorder::record(Attempt& attempt) {
    TaskRun& task = *attempt.task;
    TrialRecord record{.drift = task.contest.board.drift() * attempt.pace, .retryOf = attempt.retryOf};
    Trial& trial = record.trial;
    trial = {.run = run_.id, .task = task.task.id, .baseline = attempt.baseline, .config = attempt.config};
    takeTwin(attempt);
    trial.outcome = std::move(attempt.built->outcome);
    const bool contended = attempt.measured && attempt.measured->conditions.contended;
    if (attempt.measured) {
        takeMeasurement(record, attempt);
    }
    if (task.task.isProgram()) {
        trial.module = attempt.module; // What a failed build has left may tell why.
    }
    if (trial.baseline && !factOf(trial.outcome, comparedFact).empty()) {
        trial.outcome.message += " This is the baseline, so it changes from one run to the next; leave times and paths "
                                 "out of it, or check it with a command.";
    }
    if (trial.outcome.status == Status::BuildTimeout) {
        record.timeoutSeconds = task.jobs.buildTimeoutSeconds();
    }
    if (!trial.outcome.ok() && (attempt.builtOnFullDisk || isDiskFull(study_.path()))) {
        refuseFullDisk(study_.path());
    }

    const std::optional<double> bestBefore = task.contest.bestSeconds();
    const bool setsMark = trial.seconds && (trial.baseline || !bestBefore);
    task.contest.open();
    trial.id = study_.addTrial(record, setsMark ? &attempt.built->object : nullptr);
    task.twins.add(trial);
    if (setsMark) {
        task.contest.reread();
    }
    if (trial.seconds && task.twins.isEcho(trial.id)) {
        attempt.echoedSeconds = attempt.twin->record.steadySeconds();
    } else if (trial.seconds) {
        Candidate& candidate = attempt.candidate.emplace(candidateOf(record));
        candidate.module = attempt.module;
        candidate.object = std::move(attempt.built->object);
        candidate.pace = attempt.pace;
        candidate.seconds /= attempt.pace;
        candidate.hopedSeconds = hopedSecondsOf(trial, contended) / attempt.pace;
    }
    if (attempt.origin == Attempt::Origin::Hand) {
        notices_.inform(handTrialNews(trial, task.task, bestBefore));
    }
    count(task, record);
}

void Recorder::takeTwin(Attempt& attempt) const {
    TaskRun& task = *attempt.task;
    if (attempt.measured) {
        task.twins.learnRightResults(attempt.measured->outcome);
        // A baseline runs to show what the right results are. If nothing has changed, it keeps the time that it had
        // beside the others that keep theirs.
        const auto twin = attempt.baseline && attempt.measured->outcome.ok()
                              ? task.twins.find(study_, attempt.built->outcome, HUGE_VAL)
                              : std::nullopt;
        attempt.twin = twin && twin->record.trial.outcome.ok() ? twin : std::nullopt;
    }
    if (attempt.twin) {
        attempt.measured = attempt.twin->reply();
        attempt.runTimeoutSeconds = attempt.twin->record.timeoutSeconds;
        attempt.pace = 1;
        attempt.built->outcome.log.clear(); // The twin's has a compiler's words too.
    }
}

void Recorder::takeMeasurement(TrialRecord& record, Attempt& attempt) {
    MeasureReply& reply = *attempt.measured;
    if (attempt.task->jobs.terms().timesLocally()) {
        // Loading, checking and warming up are what is left when the samples are taken out.
        const double timed = reply.callsPerSample * std::accumulate(reply.samples.begin(), reply.samples.end(), 0.0);
        clock_.profile["check"] -= timed;
        clock_.profile["time"] += timed;
    }
    attempt.task->contest.isExact = reply.isExact;
    Trial& trial = record.trial;
    trial.outcome = joined(std::move(trial.outcome), std::move(reply.outcome));
    trial.seconds = reply.seconds;
    trial.samples = std::move(reply.samples);
    trial.module = attempt.module;
    record.drift = attempt.twin ? attempt.twin->record.drift : record.drift;
    if (trial.outcome.status == Status::RunTimeout && !reply.cutShort) {
        record.timeoutSeconds = attempt.runTimeoutSeconds;
    }
    // One disturbed trial is what the controls are for; only many are worth a word.
    contendedTrials_ += reply.conditions.contended ? 1 : 0;
    reply.conditions.contended = contendedTrials_ > 5 + tally_.trials / 5;
    notices_.doubt(reply.conditions);
}

void Recorder::count(TaskRun& task, const TrialRecord& record) {
    const Trial& trial = record.trial;
    task.count(study_, trial);
    ++tally_.trials;
    tally_.untimed += factOf(trial.outcome, fact::sameAs).empty() ? 0 : 1;
    tally_.retries += record.retryOf ? 1 : 0;
    tally_.lastTask = &task;
    tally_.lastSeconds = trial.seconds;
    tally_.lastLog = trial.outcome.log;
    if (trial.seconds) {
        task.contest.verified = false;
    } else {
        ++tally_.failures;
        tally_.lastFailure = trial.outcome;
    }

    // Trials that were already on other devices do not take the decision back, unless one succeeds.
    const bool wasHopeless = task.hopeless;
    task.hopeless = isHopelessAfter(task, trial) || (wasHopeless && !trial.seconds);
    if (task.hopeless && !wasHopeless) {
        notices_.warn({"Stopped tuning ", task.task.id,
                       trial.baseline && task.task.isProgram() ? ", whose baseline failed ("
                                                               : ", whose first trials all failed alike (",
                       nameOf(trial.outcome.status), "): ", storedMessage(trial.outcome.message)});
    }
}

} // namespace tw
