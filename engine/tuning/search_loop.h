#pragma once

#include "engine/search/task_scheduler.h"
#include "engine/tuning/run_context.h"

namespace tw {

/// Spends a run's budget in batches: propose, build on all cores, time one by one, settle. No two of these overlap.
class SearchLoop {
public:
    /// Fills the context's tasks, and takes in what the study knows of them.
    SearchLoop(RunContext& context, const std::vector<Task>& tasks, int cores);

    /// Whether some trial timed out under a lower limit than the present one.
    bool hasRetries() const { return !retries_.empty(); }

    void run();

    /// The latest failure of this run, to explain one in which nothing succeeded.
    const std::optional<Outcome>& lastFailure() const { return lastFailure_; }

private:
    struct Attempt {
        std::size_t task = 0;
        Config config;
        bool baseline = false;
        std::optional<std::int64_t> retryOf;

        bool made = false;
        /// If it succeeded.
        std::optional<Candidate> candidate;
    };

    void takeInHistory(std::size_t index);
    void learnFromEarlierRuns();
    void retryTimeouts();
    std::vector<Attempt> nextBatch();
    void runBatch(std::vector<Attempt>& batch, double startedAt);
    void makeTrial(Attempt& attempt, const std::filesystem::path& module, BuildReply built);
    void announce(TaskSearch& task, const TrialRecord& record);
    void learnFrom(std::vector<Attempt>& batch, double startedAt);
    void updateLimits();
    bool isOver() const;

    RunContext& context_;
    int batchSize_;
    TaskScheduler scheduler_;
    std::shared_ptr<TransferModel> transfer_ = std::make_shared<TransferModel>();
    std::vector<Attempt> retries_;
    std::vector<std::size_t> tasksWithHistory_;
    bool learnt_ = false;
    /// The elapsed time at which the search must give way to the verification.
    std::optional<double> searchEnd_;
    std::int64_t contendedTrials_ = 0;
    std::int64_t prunedAtTrial_ = 0;
    std::optional<Outcome> lastFailure_;
};

} // namespace tw
