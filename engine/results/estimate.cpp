#include "engine/results/estimate.h"

#include "engine/base/text.h"
#include "engine/results/overall_gain.h"

#include <algorithm>

namespace tw {

std::optional<Estimate> estimateOf(const std::vector<Share>& shares, double otherSeconds) {
    Estimate estimate{otherSeconds, otherSeconds};
    for (const Share& share : shares) {
        const Lead* lead = share.standing == nullptr ? nullptr : share.standing->lead();
        if (lead == nullptr) {
            return std::nullopt;
        }
        const auto count = static_cast<double>(share.count);
        estimate.seconds += count * lead->seconds;
        if (estimate.baselineSeconds && lead->baseline) {
            *estimate.baselineSeconds += count * lead->baseline->seconds;
        } else {
            estimate.baselineSeconds.reset();
        }
    }
    return shares.empty() ? std::nullopt : std::optional(estimate);
}

double otherLayersSecondsOf(const Run& run) {
    return machineNumber(run, otherLayersKey).value_or(0);
}

double otherLayersSecondsOf(const std::vector<Run>& runs, const RunConditions& conditions) {
    const std::vector<Run> ordered = latestFirst(runs);
    const auto latest = std::ranges::find(ordered, conditions, &Run::conditions);
    return latest == ordered.end() ? 0 : otherLayersSecondsOf(*latest);
}

std::optional<Estimate> estimateOf(const std::vector<Task>& tasks, const std::vector<Best>& bests,
                                   const std::vector<Run>& runs) {
    if (!timesAddUp(tasks)) {
        return std::nullopt;
    }
    std::map<std::string, const Standing*> standings;
    for (const Best& best : bests) {
        if (best.conditions != bests.front().conditions || !standings.emplace(best.task.id, &best.standing).second) {
            return std::nullopt;
        }
    }
    const auto shares = transformed(tasks, [&](const Task& task) { return Share{task.count, standings[task.id]}; });
    return bests.empty() ? std::nullopt : estimateOf(shares, otherLayersSecondsOf(runs, bests.front().conditions));
}

std::vector<EstimateStep> estimateHistoryOf(const std::vector<Share>& shares, double otherSeconds) {
    const std::optional<Estimate> last = estimateOf(shares, otherSeconds);
    if (!last) {
        return {};
    }
    // Each task's first lead makes up the start, and each later one is a change to it.
    EstimateStep start{0, otherSeconds};
    std::vector<EstimateStep> changes;
    for (const Share& share : shares) {
        const std::vector<Lead>& leads = share.standing->history();
        const auto count = static_cast<double>(share.count);
        start = {std::max(start.afterTrial, leads.front().afterTrial), start.seconds + count * leads.front().seconds};
        std::int64_t afterTrial = leads.front().afterTrial;
        for (std::size_t index = 1; index < leads.size(); ++index) {
            afterTrial = std::max(afterTrial, leads[index].afterTrial); // After a merge, ids need not follow time.
            changes.push_back({afterTrial, count * (leads[index].seconds - leads[index - 1].seconds)});
        }
    }
    std::ranges::sort(changes, {}, &EstimateStep::afterTrial);
    std::vector<EstimateStep> steps{start};
    for (const EstimateStep& change : changes) {
        if (change.afterTrial > steps.back().afterTrial) {
            steps.push_back({change.afterTrial, steps.back().seconds});
        }
        steps.back().seconds += change.seconds;
    }
    steps.back().seconds = last->seconds; // Without the rounding of the changes.
    return steps;
}

} // namespace tw
