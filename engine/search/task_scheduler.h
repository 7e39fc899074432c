#pragma once

#include "engine/trial/budget.h"
#include "engine/trial/task.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace tw {

/// Some trials of one task.
struct Round {
    /// A position in the scheduler's tasks.
    std::size_t task = 0;
    int trials = 1;
    /// If so, the round is the baseline alone.
    bool baseline = false;
};

enum class TaskStanding { Open, ReachedLimit, StoppedEarly, Exhausted, Skipped };

/// Shares a budget between tasks: a baseline for each, then rounds where the workload's total time stands to fall
/// most for each second of tuning. It has no clock: the caller says what time has passed.
class TaskScheduler {
public:
    /// The seconds are for the search alone: leave out what the final retiming needs.
    TaskScheduler(const std::vector<Task>& tasks, Budget limits, int roundSize = 8);

    /// The next round, cut to fit the limits. Earlier rounds may be outstanding, and a task gets no second round
    /// before its baseline is recorded. Nothing, with no round outstanding, means that the search is over.
    std::optional<Round> next(double elapsedSeconds);

    /// A trial that counts against the limits: one of a round, or on resume one that the run had already made.
    /// `seconds` is nothing for a failure; `costSeconds` is the trial's share of the wall time, or 0 if unknown.
    void record(std::size_t task, std::optional<double> seconds, double costSeconds);

    /// A trial of an earlier run. It informs the choice and stands for the baseline, but counts against no limit.
    void recordEarlier(std::size_t task, std::optional<double> seconds);

    /// A trial that counts against the limits, and says nothing of the task as it is now.
    void recordSpent(std::size_t task) { ++tasks_.at(task).counted; }

    bool hasRoomFor(std::size_t task) const { return trialsLeft() > 0 && trialsLeft(tasks_.at(task)) > 0; }

    /// Returns trials of a round that will not be made.
    void giveBack(std::size_t task, int trials);

    /// Expects one trial beyond the rounds, whatever the limits: one that the user asked for.
    void addOutstanding(std::size_t task);

    /// The least time that the hardware allows the task's best config. Without it, the task is held against the
    /// highest nominal FLOP rate of any, which an algorithm that saves arithmetic puts out of the others' reach.
    void setFloor(std::size_t task, double seconds);

    /// The tuner has no more points. What is outstanding must still be recorded or given back, as after `skip`.
    void markExhausted(std::size_t task);
    void skip(std::size_t task);

    /// Undoes `skip`, `markExhausted` and early stopping, as when a pin has changed the space.
    void reopen(std::size_t task);

    /// Reopens the task and gives it at least every other round while it is open.
    void favour(std::size_t task, bool favoured = true);

    void setLimits(const Budget& limits) { limits_ = limits; }

    TaskStanding standing(std::size_t task) const;

    /// The sum of count x best time over the tasks that have a time.
    double workloadSeconds() const;

    /// For the whole run. Nothing if no limit bounds it, or no trial's cost is known yet.
    std::optional<double> secondsLeft(double elapsedSeconds) const;

private:
    struct Progress {
        double count = 1;
        std::optional<double> flop;
        std::optional<double> floorSeconds;
        /// The best time after each trial, of this run or an earlier one; infinite before the first success.
        std::vector<double> bests;
        std::int64_t counted = 0;
        std::int64_t outstanding = 0;
        std::int64_t sinceBest = 0;
        double baselineCostSeconds = 0;
        /// Of the other trials whose cost is known.
        double costSeconds = 0;
        std::int64_t costedTrials = 0;
        TaskStanding closedAs = TaskStanding::Open;
        bool favoured = false;
    };

    std::int64_t trialsLeft() const;
    std::int64_t trialsLeft(const Progress& task) const;
    std::optional<double> trialCost(const Progress& task) const;
    double expectedGain(const Progress& task, double fastestFlops) const;
    std::optional<std::size_t> neediest(bool favouredOnly, double secondsLeft) const;

    std::vector<Progress> tasks_;
    Budget limits_;
    int roundSize_;
    bool favouredLast_ = false;
};

} // namespace tw
