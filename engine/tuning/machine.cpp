#include "engine/tuning/machine.h"

#include "engine/trial/operator.h"
#include "engine/tuning/steering/live_run.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tw {
namespace {

void addMachineFacts(Run& run, const nlohmann::ordered_json& facts) {
    auto json = nlohmann::ordered_json::parse(run.machine);
    json.update(facts);
    run.machine = jsonText(json);
}

std::optional<double> floorOfConfig(TaskRun& task, const Config& config, const Peak& peak) {
    const std::optional<KernelWork> work = task.jobs.tunable().workOf(config);
    if (!work) {
        return std::nullopt;
    }
    const bool streams = task.jobs.terms().timing.cache == CacheMode::WeightsInMemory && peak.gigabytesPerSecond > 0;
    return std::max(work->flop / peak.gflops, streams ? work->weightBytes / peak.gigabytesPerSecond : 0) / 1e9;
}

} // namespace

void describeMachine(Run& run, const DeviceInfo& device, const Study& study) {
    addMachineFacts(run, {{"cores", device.cores},
                          {"fast_cores", device.fastCores},
                          {"pinned_to", device.conditions.cores},
                          {"on_battery", device.conditions.onBattery},
                          {"power_mode", device.conditions.powerMode},
                          {"tunewright", TUNEWRIGHT_VERSION}});
    const RunConditions& now = run.conditions;
    for (const Run& earlier : study.runs()) {
        const RunConditions& then = earlier.conditions;
        if (then.device != now.device || then.cpu != now.cpu || then.target != now.target ||
            then.threads != now.threads) {
            continue;
        }
        if (const std::optional<Peak> peak = peakOf(earlier)) {
            raisePeak(run, *peak);
        }
        if (earlier.workload == run.workload && otherLayersSecondsOf(earlier) > 0) {
            addMachineFacts(run, {{otherLayersKey, otherLayersSecondsOf(earlier)}});
        }
    }
}

void raisePeak(Run& run, const Peak& seen) {
    const Peak before = peakOf(run).value_or(Peak());
    addMachineFacts(run, {{peakKey, std::max(before.gflops, seen.gflops)},
                          {bandwidthKey, std::max(before.gigabytesPerSecond, seen.gigabytesPerSecond)}});
}

void reckonOtherLayers(Run& run, const WorkloadRecord& workload, const Study& study) {
    addMachineFacts(run, {{otherLayersKey,
                           workloadNamed(workload.kind).otherLayersSeconds(study, workload, run.conditions.threads)}});
}

std::optional<double> floorSecondsOf(TaskRun& task, const std::optional<Peak>& peak) {
    const Candidate* leader = task.contest.board.leader();
    return peak && leader != nullptr ? floorOfConfig(task, leader->config, *peak) : std::nullopt;
}

std::optional<Headroom> headroomOf(TaskRuns& tasks, std::optional<Peak> peak) {
    constexpr double noise = 0.03;
    // A kernel may read its weights faster than the peak's plain loop does.
    for (TaskRun& task : tasks) {
        const Candidate* leader = task.contest.board.leader();
        const std::optional<double> best = task.contest.bestSeconds();
        if (const auto work =
                peak && best && leader != nullptr ? task.jobs.tunable().workOf(leader->config) : std::nullopt) {
            peak->gigabytesPerSecond = std::max(peak->gigabytesPerSecond, work->weightBytes / *best / 1e9);
        }
    }
    Headroom headroom;
    for (TaskRun& task : tasks) {
        std::optional<double> floor = floorSecondsOf(task, peak);
        const std::optional<double> best = task.contest.bestSeconds();
        if (!floor || !best || *best < (1 - noise) * *floor || !task.task.isOperator() ||
            !task.jobs.terms().conditions.blas().empty() ||
            parseOperator(task.task.spec).format.type != Precision::F32) {
            return std::nullopt;
        }
        const Space& space = task.proposer.space();
        floor = std::min(floor, floorOfConfig(task, space.configAt(space.baseline), *peak));
        for (const Point& point : space.suggestions) {
            floor = std::min(floor, floorOfConfig(task, space.configAt(point), *peak));
        }
        headroom.seconds += static_cast<double>(task.task.count) * *best;
        headroom.limitSeconds += static_cast<double>(task.task.count) * floor.value_or(0);
    }
    return headroom.limitSeconds > 0 ? std::optional(headroom) : std::nullopt;
}

} // namespace tw
