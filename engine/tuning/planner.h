#pragma once

#include "engine/search/task_scheduler.h"
#include "engine/search/transfer_model.h"
#include "engine/tuning/attempt.h"
#include "engine/tuning/run_clock.h"
#include "engine/tuning/run_plan.h"

namespace tw {

/// Decides what to try next, within the budget: what the user asked for, retries, what earlier versions
/// of the sources tried, baselines, then the tuners' picks.
class Planner {
public:
    Planner(const RunTerms& terms, const RunPlan& plan, const RunClock& clock, Notices& notices, int batchSize);

    /// Opens the workload's tasks, and takes in what the study knows of them.
    void openTasks(StudyWriter& study, const Run& run);
    TaskRuns& tasks() { return tasks_; }
    int batchSize() const { return batchSize_; }
    bool searches() const { return plan_.searches; }
    /// Whether some trial timed out under a lower limit than the present one, or was ended from outside.
    bool hasRetries() const { return !retries_.empty(); }
    /// Configs of earlier versions of the sources that this one has yet to build.
    std::int64_t revisitsLeft() const;

    /// Call it when the plan has changed, or with a task that was skipped, favoured, pinned or found hopeless.
    void reconsider(const TaskRun* task = nullptr);
    /// Follows the clock. Call it before asking anything below.
    void update();

    /// Whether the search must give way to the verification.
    bool isOver() const;
    /// When even a trial in hand must give way.
    std::optional<double> deadline() const;
    std::optional<double> secondsLeft() const;
    bool isOpen(const TaskRun& task) const { return scheduler_.standing(task.position) == TaskStanding::Open; }

    /// False once nextBatch() has had nothing, until something has happened that may change that.
    bool mayHaveMore() const { return !dry_; }
    /// Empty if nothing is to be tried, at least until outstanding attempts are learnt from.
    std::vector<Attempt> nextBatch();
    /// Whether an attempt that has not been timed should still be.
    bool isWanted(const Attempt& attempt) const;

    /// Whether one that needs a device may have it. A new budget pays for a revisit, which then counts as its trial.
    bool admits(Attempt& attempt);

    /// Each other attempt comes back through one of these two.
    void giveBack(const Attempt& attempt);
    void learnFrom(const Attempt& attempt);
    /// The least time that the device allows the task's leader.
    void setFloor(const TaskRun& task, double seconds) { scheduler_.setFloor(task.position, seconds); }

    /// Of earlier runs on this budget.
    std::int64_t carriedTrials = 0;
    std::int64_t carriedFailures = 0;

private:
    void takeInHistory(const Study& study, TaskRun& task);
    void takeInEarlierVersions(const Study& study, TaskRun& task, const std::vector<TrialRecord>& own);
    void learnFromEarlierRuns();
    std::vector<Attempt> attemptsByHand();
    std::vector<Attempt> nextRetries();
    std::vector<Attempt> nextRevisits();
    std::vector<Attempt> nextRound();
    static bool isStillOwed(const Attempt& revisit);
    /// Otherwise the budget has paid for the revisited configs once already.
    bool isNewBudget() const { return plan_.searches && plan_.firstRun == 0; }
    Attempt baselineOf(TaskRun& task);

    const RunTerms& terms_;
    const RunPlan& plan_;
    const RunClock& clock_;
    Notices& notices_;
    int batchSize_;
    TaskRuns tasks_;
    TaskScheduler scheduler_;
    std::shared_ptr<TransferModel> transfer_ = std::make_shared<TransferModel>();
    std::deque<Attempt> retries_;
    bool retrying_ = false;
    std::map<std::size_t, std::deque<Attempt>> revisits_;
    /// Revisits in a row that had new code, and no budget left for timing it.
    int revisitsInVain_ = 0;
    std::vector<TaskRun*> tasksWithHistory_;
    /// Tasks whose baseline is outstanding.
    std::set<const TaskRun*> awaited_;
    int outstandingByHand_ = 0;
    bool dry_ = false;
    bool hasLearnt_ = false;
    bool hasResults_ = false;
    /// What the verification needs; nothing when that must be reckoned anew.
    std::optional<double> reserve_;
    /// The elapsed time at which the search must give way to the verification.
    std::optional<double> searchEnd_;
};

} // namespace tw
