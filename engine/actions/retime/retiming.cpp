#include "engine/actions/retime/retiming.h"

#include "engine/actions/inspect/stored_trial.h"
#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/tuning/options/option_table.h"
#include "engine/tuning/task_jobs.h"
#include "engine/workers/errands.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

using Rivals = std::array<StoredTrial, 2>;

void requireComparable(const Rivals& rivals) {
    const auto& [one, other] = rivals;
    if (one.trial.id == other.trial.id) {
        throw InputError("same_trial", concat("Both sides are trial ", one.trial.id, "; choose two trials."));
    }
    for (const StoredTrial& rival : rivals) {
        rival.requireBuildable();
        if (!rival.trial.outcome.ok()) {
            throw InputError("failed_trial",
                             concat("Trial ", rival.trial.id, " failed (", nameOf(rival.trial.outcome.status),
                                    "), so it has no time to compare; rerun it, or choose a trial that passed."));
        }
    }
    if (one.task.id != other.task.id) {
        throw InputError("different_tasks",
                         concat("Trial ", one.trial.id, " is of the task ", one.task.id, " and trial ", other.trial.id,
                                " of ", other.task.id, ", which is other work; choose two trials of one task."));
    }
}

/// Without a value for each of today's knobs, the code would be neither what was timed nor what the file describes.
void requireSameKnobs(const Trial& trial, const Space& space) {
    const std::vector<std::string> then = transformed(trial.config, &Config::value_type::first);
    const std::vector<std::string> now = transformed(space.knobs, &Knob::name);
    if (std::set(then.begin(), then.end()) != std::set(now.begin(), now.end())) {
        throw InputError("knobs_changed",
                         concat("Trial ", trial.id, " sets ", join(then, ", "), ", but the knobs are now ",
                                join(now, ", "), "; choose a trial from after that change."));
    }
}

std::vector<std::string> retimingNotices(const Rivals& rivals, const RunTerms& terms) {
    std::vector<std::string> notices;
    for (const StoredTrial& rival : rivals) {
        RunConditions then = terms.conditions;
        then.generator = rival.run.conditions.generator;
        if (then != terms.conditions) {
            const std::string reason = workloadNamed(rival.task.kind).staleReason(then, terms.conditions);
            notices.push_back(concat("Trial ", rival.trial.id, " is stale", reason.empty() ? "" : " (" + reason + ")",
                                     ", so it was built ",
                                     rival.task.isOperator() ? "by today's code generator." : "from today's files."));
        }
        const auto placeOf = [](const RunConditions& one) {
            return concat(analysis::placeText(one), " · ", one.timing, " timing");
        };
        if (then != rival.run.conditions) {
            notices.push_back(concat("Trial ", rival.trial.id, " was first timed on ", placeOf(rival.run.conditions),
                                     ", and now on ", placeOf(then), "."));
        }
    }
    if (rivals[0].trial.config == rivals[1].trial.config) {
        notices.emplace_back("Both have the same config, so the same code was timed twice.");
    }
    return notices;
}

[[noreturn]] void refuseRetiming(const std::string& subject, const Outcome& outcome) {
    throw WorkError("retiming_failed", {subject, " fails now (", nameOf(outcome.status),
                                        "), so nothing was compared: ", storedMessage(outcome.message)});
}

} // namespace

Retiming retime(const RetimingRequest& request) {
    constexpr int leastRounds = 11, mostRounds = 1001;
    const Study study(request.study);
    const Rivals rivals{StoredTrial(study, request.trials[0]), StoredTrial(study, request.trials[1])};
    requireComparable(rivals);
    const StoredTrial& later = rivals[rivals[1].run.startedAt > rivals[0].run.startedAt ? 1 : 0];

    TuningOptions options = optionsOf(later.run);
    options.settingsFile = request.settingsFile;
    options.target = nameOf(later.run.conditions.target.isa);
    options.threads = later.run.conditions.threads;
    BenchPlan plan = benchPlanFor(options);
    plan.preferredCpu = later.run.conditions.cpu;
    const WorkFolder scratch;
    const std::unique_ptr<Bench> bench = makeBench(std::move(plan));
    Errands errands(*bench, request.watcher);
    const RunTerms terms = termsFor(study, later.workload, options, *bench, errands.hello());
    TaskJobs jobs(terms, later.task);
    // The time limit follows the slower of the two.
    if (!later.task.isProgram()) {
        jobs.noteBaseline({.baseline = true, .seconds = std::max(rivals[0].trial.seconds, rivals[1].trial.seconds)});
    }
    const auto moduleOf = [&](const StoredTrial& rival) {
        return scratch.path() / concat(rival.trial.id, sharedLibrarySuffix(terms.conditions.target.os));
    };

    errands.takeTurn(MachineUse::Building);
    std::vector<KernelModule> modules;
    modules.reserve(rivals.size());
    for (const StoredTrial& rival : rivals) {
        if (!rival.task.isOperator()) {
            requireSameKnobs(rival.trial, jobs.tunable().space());
        }
        const BuildReply built =
            errands.build(jobs.tunable().buildRequest(rival.trial.config, moduleOf(rival)), jobs.patientBuildSeconds());
        if (!built.outcome.ok()) {
            refuseRetiming(concat("Trial ", rival.trial.id), built.outcome);
        }
        modules.push_back({built.module, built.object.symbol});
    }
    if (jobs.tunable().lacksReference()) {
        jobs.buildReference(*bench, moduleOf(later), [] {});
        errands.waitUntil([&] { return !jobs.tunable().lacksReference(); });
    }

    RetimeRequest rounds = jobs.retime(std::move(modules));
    rounds.budgetSeconds = request.seconds;
    rounds.minRounds = leastRounds;
    rounds.maxRounds = mostRounds;
    errands.takeTurn(MachineUse::Timing);
    const RetimeReply reply = errands.measure(std::move(rounds));
    bench->releaseTurn();
    if (!reply.outcome.ok()) {
        refuseRetiming(reply.failedModule ? concat("Trial ", request.trials.at(*reply.failedModule)) : "The timing",
                       reply.outcome);
    }

    Retiming result{later.task, std::array{rivals[0].trial, rivals[1].trial},
                    compareMedians(reply.samples.at(0), reply.samples.at(1)), retimingNotices(rivals, terms)};
    for (std::size_t side = 0; side < rivals.size(); ++side) {
        result.trials[side].samples = reply.samples[side];
        result.trials[side].seconds = medianOf(reply.samples[side]);
    }
    return result;
}

std::string verdictText(const Retiming& retiming) {
    const auto& [first, second] = retiming.trials;
    const bool swaps = retiming.winner() == &first;
    const Trial &subject = swaps ? first : second, &rival = swaps ? second : first;
    const Comparison& found = retiming.comparison;
    const double ratio = swaps ? 1 / found.ratio : found.ratio, error = found.error * ratio / found.ratio;
    const Unit unit = unitOf(retiming.task).measured();
    if (!unit.ofTime) {
        return concat(found.tie ? "A tie: trial " : "Trial ", subject.id,
                      found.tie ? " scored " : " is better: ", unit.score(subject.seconds.value()).text(),
                      " against trial ", rival.id, "'s ", unit.score(rival.seconds.value()).text(), " (",
                      countText(std::ssize(first.samples), "round"), ").");
    }
    return concat(
        found.tie ? concat("A tie: trial ", subject.id, " ran at ") : concat("Trial ", subject.id, " is faster: "),
        fixedText(ratio, 2), "x ± ", fixedText(std::max(error, 0.01), 2), " the speed of trial ", rival.id, " (",
        unit.score(subject.seconds.value_or(0)).text(), " against ", unit.score(rival.seconds.value_or(0)).text(), ", ",
        countText(std::ssize(first.samples), "round"), ").");
}

} // namespace tw
