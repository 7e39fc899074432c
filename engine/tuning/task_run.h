#pragma once

#include "engine/tuning/contest/contest.h"
#include "engine/tuning/proposer.h"
#include "engine/tuning/task_jobs.h"
#include "engine/tuning/twins.h"

#include <deque>

namespace tw {

/// One task's part of a run.
struct TaskRun {
    /// In the workload's tasks.
    std::size_t position = 0;
    Task task;
    TaskJobs jobs;
    Proposer proposer;
    Contest contest;
    Twins twins;

    /// What the user has asked for.
    bool skipped = false;
    bool favoured = false;
    std::vector<Config> wanted;

    /// Its first few trials have all failed for one cause, or none can be checked.
    bool hopeless = false;
    /// How many of this run's trials have ended as its first did; nothing once one has not.
    std::optional<int> failuresAlike = 0;
    std::optional<Outcome> firstOutcome;

    /// What failed alike may be just what the user has now steered away from.
    void forgetFailures() {
        hopeless = false;
        failuresAlike = failuresAlike ? std::optional(0) : std::nullopt;
    }

    bool isTried() const { return contest.lastTrial != 0; }

    /// Notes that a trial of any run exists.
    void count(const Study& study, const Trial& trial) {
        contest.lastTrial = std::max(contest.lastTrial, trial.id);
        jobs.noteBaseline(study, trial);
    }
};

/// They never move, so attempts and bouts point at them.
using TaskRuns = std::deque<TaskRun>;

} // namespace tw
