#pragma once

#include "engine/tuning/batch_planner.h"
#include "engine/tuning/trial_pipeline.h"
#include "engine/tuning/trial_recorder.h"

namespace tw {

/// Spends a run's budget: propose, build, time, record, settle. On this machine a batch goes through these one after
/// the other. With remote devices they overlap, and the pipeline is kept full even while a batch is being settled.
class SearchLoop final : private BackgroundWork {
public:
    /// Fills the context's tasks, and takes in what the study knows of them.
    explicit SearchLoop(RunContext& context);

    bool hasRetries() const { return planner_.hasRetries(); }
    const std::optional<Outcome>& lastFailure() const { return recorder_.lastFailure(); }

    /// Until nothing is left to try. It may be called again, as after more budget is added.
    void run();

private:
    void carryOn() override;
    void comeToRest() override;

    bool step();
    void collect();
    void refill();
    bool needsMore();
    void dispatch();
    std::optional<std::size_t> taskToSettle() const;
    void settle(std::size_t task, bool withControls);
    void keepHouse();
    void giveUpTheRest();

    RunContext& context_;
    BenchCapacity capacity_;
    int batchSize_;
    BatchPlanner planner_;
    TrialPipeline pipeline_;
    TrialRecorder recorder_;
    /// By task: trials that are recorded, but that no board, tuner or scheduler has heard of.
    std::map<std::size_t, std::vector<Attempt>> unsettled_;
    bool refilling_ = false;
    double buildingSince_ = 0;
    double nextLimitsAt_ = 0;
    std::int64_t prunedAtTrial_ = 0;
};

} // namespace tw
