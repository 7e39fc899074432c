#pragma once

#include "engine/study/study.h"

#include <algorithm>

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
    /// The search ends as if the budget were spent: the user says so, or nothing is left to gain.
    bool endsEarly = false;
    /// Of a time limit, what is kept for timing the whole model after the verification.
    double keptSeconds = 0;

    /// That of a run that searches.
    std::optional<double> timeLimit() const { return searches ? budget.seconds : std::nullopt; }
    /// When even the last stage must give way. A budget too short for anything still gets its verdict.
    std::optional<double> lastDeadline() const {
        return timeLimit() && !mayOverrun ? std::optional(std::max(1.08 * *timeLimit(), 1.5)) : std::nullopt;
    }
};

/// Carries on the study's latest run, with `added` on top of what is left of its budget and of the one after it.
RunPlan planResumedRun(const Study& study, const RunConditions& conditions, const Budget& added);

RunPlan planTries(const Study& study, const RunConditions& conditions);

/// Raises the limits in mid-run, if the budget has limits of those kinds. Otherwise adds to `next`, and returns false.
bool addToPlan(RunPlan& plan, const Budget& added);

} // namespace tw
