#include "engine/tuning/verification.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

bool lacksVerdict(TaskRun& task) {
    return !task.contest.verified && task.contest.board.leader() != nullptr;
}

/// What a task's final takes when time is no object: longer after a longer search, for a narrower error bar.
double ampleSeconds(TaskRun& task, std::size_t taskCount, double searchSeconds) {
    const double share = std::min(std::max(0.07 * searchSeconds, 0.2) / static_cast<double>(taskCount), 3.0);
    const FinalCost cost(task, mostFinalists);
    return task.contest.board.finalists(1).empty() ? cost.least() : std::max(cost.least(), cost.setUp + share);
}

} // namespace

double verificationSeconds(TaskRuns& tasks, const RunPlan& plan, double elapsedSeconds) {
    double ample = 0;
    double least = 0;
    for (TaskRun& task : tasks) {
        if (lacksVerdict(task)) {
            ample += ampleSeconds(task, tasks.size(), plan.budget.seconds.value_or(elapsedSeconds));
            least += FinalCost(task, 2).least();
        }
    }
    const std::optional<double> budget = plan.timeLimit();
    return budget ? std::max(std::min(ample, 0.15 * *budget), std::min(least, 0.5 * *budget)) : ample;
}

Verification::Verification(TaskRuns& tasks, const RunPlan& plan, const RunClock& clock, BoutRunner& bouts,
                           Notices& notices)
    : tasks_(tasks), plan_(plan), clock_(clock), bouts_(bouts), notices_(notices) {
    for (TaskRun& task : tasks) {
        if (lacksVerdict(task)) {
            due_.emplace_back(&task, ampleSeconds(task, tasks.size(), plan.budget.seconds.value_or(clock.elapsed())));
        }
    }
}

void Verification::advance(bool pausing) {
    while (!final_ || bouts_.advance(*final_)) {
        final_.reset();
        if (pausing || due_.empty()) {
            return;
        }
        startFinal();
    }
}

void Verification::startFinal() {
    double wanted = 0;
    for (const auto& [task, seconds] : due_) {
        wanted += seconds;
    }
    // Squeeze or stretch what is left to end on time.
    const std::optional<double> budget = plan_.timeLimit();
    const double scale = budget ? std::clamp((*budget - plan_.keptSeconds - clock_.elapsed()) / wanted, 0.0, 1.5) : 1;
    expectedEnd_ = clock_.elapsed() + scale * wanted + plan_.keptSeconds;
    inHand_ = &final_.emplace(*due_.front().first, clock_, scale * due_.front().second, deadline(), notices_).task;
    due_.pop_front();
}

std::optional<double> Verification::deadline() const {
    return plan_.lastDeadline();
}

void Verification::giveUp() {
    final_.reset();
    due_.clear();
    if (const auto left = std::ranges::count_if(tasks_, lacksVerdict); left > 0) {
        notices_.warn({"The time ran out before the winners of ", left, " of ", tasks_.size(),
                       " tasks were verified; resume the study to verify them."});
    }
}

} // namespace tw
