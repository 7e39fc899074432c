#pragma once

#include "engine/search/tuner.h"
#include "engine/study/records.h"
#include "engine/tuning/contest/leaderboard.h"
#include "engine/tuning/options/options.h"
#include "engine/workloads/workload.h"

#include <set>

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

    /// Takes back a proposal that was not tried, to offer it again.
    void giveBack(const Config& config);

    /// Keeps a config that is being tried by hand out of the proposals.
    void reserve(const Config& config);

    /// From now on, proposes only configs with these values. Throws InputError, and changes nothing, if there is none.
    void pin(const Config& pins);
    const Config& pins() const { return pins_; }

    /// A result for the tuner, in steady seconds; nothing for a failure.
    void observe(const Config& config, std::optional<double> seconds);

    /// Makes the tuner now, so that other tasks' tuners can learn from this one's results.
    void wakeTuner();

    /// Has the tuner try this early, if it is valid here.
    void suggest(const Config& config);

    /// Notes that a trial of any run exists, and its time.
    void count(const Trial& trial);

    /// Counts a trial of this run. True once the first few have all failed for one cause.
    bool isHopelessAfter(const Outcome& outcome);

    const Standing& standing() const { return standing_; }
    /// Has the board follow it too.
    void follow(Standing standing);
    std::optional<double> bestSeconds() const;

    Leaderboard board;
    /// Its own measurement, which the time limit grows with.
    std::optional<double> baselineSeconds;
    std::int64_t lastTrial = 0;
    /// Whether it has a trial under the run's conditions, and a verdict that covers all of them.
    bool tried = false;
    bool verified = false;
    bool hopeless = false;
    /// Whether its tunable is ready to check candidates.
    bool prepared = false;
    /// As the scheduler last saw it.
    bool open = true;

    /// What the user has asked for, and whether the scheduler has yet to hear of it.
    bool skipped = false;
    bool favoured = false;
    bool steered = false;
    std::vector<Config> wanted;

private:
    std::unique_ptr<Tuner> tunerWith(const Config& pins);

    Task task_;
    Standing standing_;
    const RunConditions& conditions_;
    const TuningOptions& options_;
    TunerOptions tunerOptions_;
    mutable std::unique_ptr<Tunable> tunable_;
    std::optional<Space> space_;
    std::unique_ptr<Tuner> tuner_;
    std::vector<std::pair<Config, std::optional<double>>> unobserved_;
    /// All that a new tuner must hear of: results in their order, and what was proposed and has none yet.
    std::vector<std::pair<Point, std::optional<double>>> observed_;
    std::set<Point> outstanding_;
    /// The outstanding that nobody is trying.
    std::vector<Point> givenBack_;
    Config pins_;
    std::optional<Outcome> firstFailure_;
    int failuresAlike_ = 0;
    bool failuresDiffer_ = false;
};

/// Teaches the model what the study found with this instruction set and generator, and has each task try the
/// study's winner for it. Returns the number of trials that were of use.
int warmStart(const Study& earlier, const RunConditions& conditions, TransferModel& model,
              std::vector<TaskSearch>& tasks);

} // namespace tw
