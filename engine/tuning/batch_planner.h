#pragma once

#include "engine/search/task_scheduler.h"
#include "engine/tuning/attempt.h"
#include "engine/tuning/run_context.h"

#include <deque>

namespace tw {

/// Decides what to try next, within the budget: what the user asked for, retries, baselines, then the tuners' picks.
class BatchPlanner {
public:
    /// Fills the context's tasks, and takes in what the study knows of them.
    BatchPlanner(RunContext& context, int batchSize);

    /// Whether some trial timed out under a lower limit than the present one, or was ended from outside.
    bool hasRetries() const { return !retries_.empty(); }

    /// Follows the controls and the clock. Call it before asking anything else.
    void update();

    /// Whether the search must give way to the verification.
    bool isOver() const;

    /// False once nextBatch() has had nothing, until something has happened that may change that.
    bool mayHaveMore() const { return !dry_; }

    /// Empty if nothing is to be tried, at least until outstanding attempts are learnt from.
    std::vector<Attempt> nextBatch();

    /// Whether an attempt that has not been timed should still be.
    bool isWanted(const Attempt& attempt) const;

    /// Each attempt comes back through one of these two. `seconds` is steady, and nothing for a failure.
    void giveBack(const Attempt& attempt);
    void learnFrom(const Attempt& attempt, std::optional<double> seconds);

    /// Tells the scheduler how far the task's leader is from what the device can do.
    void renewFloor(std::size_t task);

private:
    void takeInHistory(std::size_t index);
    bool deservesRetry(const TaskSearch& task, const TrialRecord& record) const;
    void learnFromEarlierRuns();
    void followSteering();
    void updateLimits();
    std::vector<Attempt> attemptsByHand();
    std::vector<Attempt> nextRetries();
    std::vector<Attempt> nextRound();
    Attempt baselineOf(std::size_t index);

    RunContext& context_;
    int batchSize_;
    TaskScheduler scheduler_;
    std::shared_ptr<TransferModel> transfer_ = std::make_shared<TransferModel>();
    std::deque<Attempt> retries_;
    bool retrying_ = false;
    std::vector<std::size_t> tasksWithHistory_;
    /// Tasks whose baseline is outstanding.
    std::set<std::size_t> awaited_;
    int outstandingByHand_ = 0;
    bool dry_ = false;
    bool learnt_ = false;
    /// What the verification needs; nothing when that must be reckoned anew.
    std::optional<double> reserve_;
    /// The elapsed time at which the search must give way to the verification.
    std::optional<double> searchEnd_;
};

} // namespace tw
