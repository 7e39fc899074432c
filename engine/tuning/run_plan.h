#pragma once

#include "engine/study/study.h"

// What a run sets out to do, from the request and from what the study already holds.
namespace tw {

struct RunPlan {
    Budget budget;
    /// Of the budget that this run carries on; zero for a new budget.
    std::int64_t firstRun = 0;
    double spentSeconds = 0;
    /// False when the budget is spent, and only retries and retiming are left.
    bool searches = true;
    /// The run only finishes stored work, so its retiming may overrun a time budget that is nearly gone.
    bool mayOverrun = false;
    /// An added budget whose limits are of other kinds than the stored one's. It is spent afterwards, and
    /// published with the run's progress so that it outlasts a stop or a kill.
    Budget next;
    /// False while it is only kept for a later resume.
    bool spendsNext = true;
    /// The run makes the trials that were asked for by hand and no other, though the budget may have something left.
    bool triesOnly = false;
    bool leavesBudget = false;
    /// The user has ended the search as if the budget were spent.
    bool endsEarly = false;

    /// That of a run that searches.
    std::optional<double> timeLimit() const { return searches ? budget.seconds : std::nullopt; }
};

/// Carries on the study's latest run, with `added` on top of what is left of its budget and of the one after it.
RunPlan planResumedRun(const Study& study, const RunConditions& conditions, const Budget& added);

RunPlan planTries(const Study& study, const RunConditions& conditions);

/// Raises the limits in mid-run, if the budget has limits of those kinds. Otherwise adds to `next`, and returns false.
bool addToPlan(RunPlan& plan, const Budget& added);

} // namespace tw
