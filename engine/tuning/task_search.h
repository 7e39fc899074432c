#pragma once

#include "engine/search/tuner.h"
#include "engine/store/records.h"
#include "engine/tuning/leaderboard.h"
#include "engine/tuning/options.h"
#include "engine/tuning/tunable.h"

namespace tw {

/// One task's part of a run: its space, its tuner and its results. Space and tuner are made when first needed, so
/// that a large model's first trial does not wait for them.
class TaskSearch {
public:
    TaskSearch(Task task, const RunConditions& conditions, const TuningOptions& options, TunerOptions tunerOptions);

    const Task& task() const { return task_; }
    Tunable& tunable() const;
    Space& space();
    Config baseline();

    /// Fewer than asked for once the space is exhausted.
    std::vector<Config> propose(int count);

    /// A result for the tuner, in steady seconds; nothing for a failure.
    void observe(const Config& config, std::optional<double> seconds);

    /// Makes the tuner now, so that other tasks' tuners can learn from this one's results.
    void wakeTuner();

    /// Has the tuner try this early, if it is valid here.
    void suggest(const Config& config);

    /// Counts a trial of this run. True once the first few have all failed for one cause.
    bool isHopelessAfter(const Outcome& outcome);

    Leaderboard board;
    /// The least time measured, luck included.
    std::optional<double> fastestSeconds;
    std::optional<double> baselineSeconds;
    /// Whether it has a trial under the run's conditions, and a verdict that covers all of them.
    bool tried = false;
    bool verified = false;
    bool hopeless = false;

private:
    Task task_;
    const RunConditions& conditions_;
    const TuningOptions& options_;
    TunerOptions tunerOptions_;
    mutable std::unique_ptr<Tunable> tunable_;
    std::optional<Space> space_;
    std::unique_ptr<Tuner> tuner_;
    std::vector<std::pair<Config, std::optional<double>>> unobserved_;
    std::optional<Outcome> firstFailure_;
    int failuresAlike_ = 0;
    bool failuresDiffer_ = false;
};

/// Teaches the model what the study found with this instruction set and generator, and has each task try the
/// study's winner for it. Returns the number of trials that were of use.
int warmStart(const Study& earlier, const RunConditions& conditions, TransferModel& model,
              std::vector<TaskSearch>& tasks);

} // namespace tw
