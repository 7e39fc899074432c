#include "engine/search/task_scheduler.h"

#include <algorithm>
#include <limits>

namespace tw {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
constexpr double never = std::numeric_limits<double>::infinity();

/// The share of its time that a task is hoped to lose: at least, and where its FLOP count is unknown.
constexpr double leastHeadroom = 0.05;
constexpr double unknownHeadroom = 0.5;
/// The number of trials in which a tuner is expected to win half of that.
constexpr double trialsToHalve = 8;

double bestOf(const std::vector<double>& bests) {
    return bests.empty() ? never : bests.back();
}

} // namespace

TaskScheduler::TaskScheduler(const std::vector<Task>& tasks, Budget limits, int roundSize)
    : limits_(limits), roundSize_(std::max(roundSize, 1)) {
    for (const Task& task : tasks) {
        Progress& progress = tasks_.emplace_back();
        progress.count = static_cast<double>(task.count);
        if (task.flop && *task.flop > 0) {
            progress.flop = static_cast<double>(*task.flop);
        }
    }
}

std::optional<Round> TaskScheduler::next(double elapsedSeconds) {
    double seconds = limits_.seconds.value_or(never) - elapsedSeconds;
    for (const Progress& task : tasks_) {
        seconds -= static_cast<double>(task.outstanding) * trialCost(task).value_or(0);
    }
    if (seconds <= 0 || trialsLeft() <= 0) {
        return std::nullopt;
    }
    for (std::size_t index = 0; index < tasks_.size(); ++index) {
        Progress& task = tasks_[index];
        if (task.bests.empty() && task.outstanding == 0 && trialsLeft(task) > 0) {
            task.outstanding = 1;
            return Round{index, 1, true};
        }
    }
    std::optional<std::size_t> chosen = favouredLast_ ? std::nullopt : neediest(true, seconds);
    favouredLast_ = chosen.has_value();
    if (!chosen) {
        chosen = neediest(false, seconds);
    }
    if (!chosen) {
        return std::nullopt;
    }
    Progress& task = tasks_[*chosen];
    std::int64_t trials = std::min({std::int64_t{roundSize_}, trialsLeft(), trialsLeft(task)});
    if (const std::optional<double> cost = trialCost(task)) {
        // Half of what would fit, so that a round which costs twice its estimate still ends in time.
        trials = static_cast<std::int64_t>(std::clamp(seconds / *cost / 2, 1.0, static_cast<double>(trials)));
    }
    task.outstanding += trials;
    return Round{*chosen, static_cast<int>(trials), false};
}

void TaskScheduler::record(std::size_t task, std::optional<double> seconds, double costSeconds) {
    Progress& progress = tasks_.at(task);
    const bool improved = seconds && *seconds < bestOf(progress.bests);
    // A baseline also pays for the task's reference output, so its cost stands only until there is another.
    if (costSeconds > 0 && progress.bests.empty()) {
        progress.baselineCostSeconds = costSeconds;
    } else if (costSeconds > 0) {
        progress.costSeconds += costSeconds;
        ++progress.costedTrials;
    }
    recordEarlier(task, seconds);
    giveBack(task, 1);
    ++progress.counted;
    progress.sinceBest = improved ? 0 : progress.sinceBest + 1;
}

void TaskScheduler::recordEarlier(std::size_t task, std::optional<double> seconds) {
    std::vector<double>& bests = tasks_.at(task).bests;
    bests.push_back(std::min(bestOf(bests), seconds.value_or(never)));
}

void TaskScheduler::giveBack(std::size_t task, int trials) {
    Progress& progress = tasks_.at(task);
    progress.outstanding = std::max<std::int64_t>(progress.outstanding - trials, 0);
}

void TaskScheduler::addOutstanding(std::size_t task) {
    ++tasks_.at(task).outstanding;
}

void TaskScheduler::setFloor(std::size_t task, double seconds) {
    tasks_.at(task).floorSeconds = seconds;
}

void TaskScheduler::markExhausted(std::size_t task) {
    tasks_.at(task).closedAs = TaskStanding::Exhausted;
}

void TaskScheduler::skip(std::size_t task) {
    tasks_.at(task).closedAs = TaskStanding::Skipped;
}

void TaskScheduler::reopen(std::size_t task) {
    tasks_.at(task).closedAs = TaskStanding::Open;
    tasks_[task].sinceBest = 0;
}

void TaskScheduler::favour(std::size_t task, bool favoured) {
    tasks_.at(task).favoured = favoured;
    if (favoured) {
        reopen(task);
    }
}

TaskStanding TaskScheduler::standing(std::size_t task) const {
    const Progress& progress = tasks_.at(task);
    if (progress.closedAs != TaskStanding::Open) {
        return progress.closedAs;
    }
    if (progress.counted >= limits_.trialsPerTask.value_or(unlimited)) {
        return TaskStanding::ReachedLimit;
    }
    return progress.sinceBest >= limits_.earlyStopping.value_or(unlimited) ? TaskStanding::StoppedEarly
                                                                           : TaskStanding::Open;
}

double TaskScheduler::workloadSeconds() const {
    double total = 0;
    for (const Progress& task : tasks_) {
        total += bestOf(task.bests) < never ? task.count * bestOf(task.bests) : 0;
    }
    return total;
}

std::optional<double> TaskScheduler::secondsLeft(double elapsedSeconds) const {
    double byTasks = 0;
    double outstanding = 0;
    double spent = 0;
    double costed = 0;
    for (const Progress& task : tasks_) {
        const std::int64_t left = std::max<std::int64_t>(trialsLeft(task), 0);
        const double trials = static_cast<double>(left) + static_cast<double>(task.outstanding);
        if (trials > 0) {
            byTasks += left == unlimited ? never : trials * trialCost(task).value_or(never);
        }
        if (const std::optional<double> cost = trialCost(task)) {
            spent += *cost * static_cast<double>(task.counted);
            costed += static_cast<double>(task.counted);
        }
        outstanding += static_cast<double>(task.outstanding);
    }
    double seconds = std::min(byTasks, limits_.seconds.value_or(never) - elapsedSeconds);
    if (limits_.trials && costed > 0) {
        seconds = std::min(seconds, (static_cast<double>(trialsLeft()) + outstanding) * spent / costed);
    }
    return seconds < never ? std::optional(std::max(seconds, 0.0)) : std::nullopt;
}

std::int64_t TaskScheduler::trialsLeft() const {
    std::int64_t left = limits_.trials.value_or(unlimited);
    for (const Progress& task : tasks_) {
        left -= task.counted + task.outstanding;
    }
    return left;
}

std::int64_t TaskScheduler::trialsLeft(const Progress& task) const {
    std::int64_t left = task.closedAs == TaskStanding::Open ? unlimited : 0;
    if (limits_.trialsPerTask) {
        left = std::min(left, *limits_.trialsPerTask - task.counted - task.outstanding);
    }
    if (limits_.earlyStopping) {
        left = std::min(left, *limits_.earlyStopping - task.sinceBest - task.outstanding);
    }
    return left;
}

std::optional<double> TaskScheduler::trialCost(const Progress& task) const {
    const auto ownCost = [](const Progress& progress) {
        return progress.costedTrials > 0 ? progress.costSeconds / static_cast<double>(progress.costedTrials)
                                         : progress.baselineCostSeconds;
    };
    if (ownCost(task) > 0) {
        return ownCost(task);
    }
    double sum = 0;
    int known = 0;
    for (const Progress& other : tasks_) {
        sum += ownCost(other);
        known += ownCost(other) > 0 ? 1 : 0;
    }
    return known > 0 ? std::optional(sum / known) : std::nullopt;
}

/// The seconds that one more trial is expected to take off the workload: a hope that fades with the trials made,
/// plus the rate at which the task gained over the latter half of them.
double TaskScheduler::expectedGain(const Progress& task, double fastestFlops) const {
    const double trials = static_cast<double>(task.bests.size()) + static_cast<double>(task.outstanding);
    const double fading = trialsToHalve / ((trials + trialsToHalve) * (trials + trialsToHalve));
    const double best = bestOf(task.bests);
    if (best == never) {
        // Nothing has worked yet, so take it for an average task with everything to gain.
        const double total = workloadSeconds();
        return fading * (total > 0 ? total / static_cast<double>(tasks_.size()) : 1);
    }
    const auto floor = task.floorSeconds || !task.flop ? task.floorSeconds : std::optional(*task.flop / fastestFlops);
    const double headroom = floor && best > 0 ? std::max(1 - *floor / best, leastHeadroom) : unknownHeadroom;
    const double halfway = task.bests[task.bests.size() / 2];
    // Gains shrink as the search goes on: the coming rate is about half of the past one.
    const double recent = halfway < never ? std::min(halfway - best, best) / trials : 0;
    return task.count * (best * headroom * fading + recent);
}

std::optional<std::size_t> TaskScheduler::neediest(bool favouredOnly, double secondsLeft) const {
    double fastestFlops = 0;
    for (const Progress& task : tasks_) {
        if (task.flop && bestOf(task.bests) > 0) {
            fastestFlops = std::max(fastestFlops, *task.flop / bestOf(task.bests));
        }
    }
    std::optional<std::size_t> chosen;
    double highest = -1;
    for (std::size_t index = 0; index < tasks_.size(); ++index) {
        const Progress& task = tasks_[index];
        const std::optional<double> cost = trialCost(task);
        // A last trial is worth starting if it ends nearer to the limit than now is.
        // A baseline's cost is no evidence against that, unless the kernel itself is so slow.
        const double best = bestOf(task.bests);
        const double leastCost = task.costedTrials > 0 ? cost.value_or(0) : std::min(cost.value_or(0), 2 * best);
        const bool fits = leastCost <= 2 * secondsLeft;
        if (task.bests.empty() || trialsLeft(task) <= 0 || !fits || (favouredOnly && !task.favoured)) {
            continue;
        }
        if (const double rate = expectedGain(task, fastestFlops) / cost.value_or(1); rate > highest) {
            highest = rate;
            chosen = index;
        }
    }
    return chosen;
}

} // namespace tw
