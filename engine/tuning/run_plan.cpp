#include "engine/tuning/run_plan.h"

#include "engine/tuning/earlier_versions.h"
#include "engine/tuning/steering/live_run.h"
#include "engine/workloads/workload.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

bool haveSameLimits(const Budget& one, const Budget& other) {
    return one.trials.has_value() == other.trials.has_value() &&
           one.trialsPerTask.has_value() == other.trialsPerTask.has_value() &&
           one.seconds.has_value() == other.seconds.has_value();
}

template <typename Number>
void addTo(std::optional<Number>& limit, const std::optional<Number>& added) {
    if (limit && added) {
        *limit += *added;
    }
}

std::int64_t trialsSpent(const Study& study, const Run& latest) {
    std::int64_t spent = 0;
    for (const Task& task : study.workload(latest.workload).tasks.tasks) {
        for (const TrialRecord& record : study.history(task.id, latest.conditions)) {
            spent += record.trial.run >= latest.firstRun && !record.retryOf ? 1 : 0;
        }
    }
    return spent;
}

void raiseLimits(Budget& budget, const Budget& added) {
    const auto raise = [](auto& limit, const auto& more) {
        if (more) {
            limit = limit.value_or(0) + *more;
        }
    };
    raise(budget.trials, added.trials);
    raise(budget.trialsPerTask, added.trialsPerTask);
    raise(budget.seconds, added.seconds);
    budget.earlyStopping = added.earlyStopping ? added.earlyStopping : budget.earlyStopping;
}

void addBeforeStart(RunPlan& plan, const Budget& added) {
    raiseLimits(haveSameLimits(added, plan.budget) || haveSameLimits(added, {}) ? plan.budget : plan.next, added);
}

RunPlan planRestOf(const Study& study, const LiveRun& last, const RunConditions& conditions, const Budget& added) {
    const Run& latest = last.run.value();
    RunPlan plan{.budget = latest.budget,
                 .firstRun = latest.firstRun,
                 .searches = latest.state != RunState::Finished,
                 .mayOverrun = added.empty(),
                 .next = last.progress.nextBudget};
    for (const Run& run : study.runs()) {
        plan.spentSeconds += run.firstRun == latest.firstRun ? run.elapsedSeconds : 0;
    }
    addBeforeStart(plan, added);

    const bool wasOnlyEdited = areVersionsOfOne(latest.conditions, conditions) &&
                               workloadNamed(study.workload(latest.workload).kind).buildInput() == BuildInput::Source;
    if (conditions != latest.conditions && !wasOnlyEdited) {
        // The trials so far are no part of the new conditions' history, so what is left becomes a budget of its own.
        addTo(plan.budget.trials, std::optional(-trialsSpent(study, latest)));
        addTo(plan.budget.seconds, std::optional(-plan.spentSeconds));
        plan.searches = plan.searches && plan.budget.trials.value_or(1) > 0 && plan.budget.seconds.value_or(1) > 0;
        plan.firstRun = 0;
        plan.spentSeconds = 0;
    }
    return plan;
}

} // namespace

RunPlan planResumedRun(const Study& study, const RunConditions& conditions, const Budget& added) {
    const LiveRun last = liveRunOf(study);
    const Budget& waiting = last.progress.nextBudget;
    if (last.run.value().state != RunState::Finished || (waiting.empty() && added.empty())) {
        return planRestOf(study, last, conditions, added);
    }
    if (waiting.empty()) {
        return {added};
    }
    RunPlan plan{waiting};
    addBeforeStart(plan, added);
    return plan;
}

RunPlan planTries(const Study& study, const RunConditions& conditions) {
    RunPlan plan = planRestOf(study, liveRunOf(study), conditions, {});
    plan.spendsNext = false;
    plan.triesOnly = true;
    plan.leavesBudget = std::exchange(plan.searches, false);
    return plan;
}

bool addToPlan(RunPlan& plan, const Budget& added) {
    if (std::exchange(plan.endsEarly, false)) {
        plan.searches = false; // What was given up stays so.
    }
    const Budget& own = plan.budget;
    const bool atOnce = plan.searches && (!added.trials || own.trials) && (!added.seconds || own.seconds) &&
                        (!added.trialsPerTask || own.trialsPerTask);
    raiseLimits(atOnce ? plan.budget : plan.next, added);
    plan.spendsNext = true;
    return atOnce;
}

} // namespace tw
