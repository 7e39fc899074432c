#include "engine/tuning/machine_limits.h"

#include "engine/base/text.h"
#include "engine/compiler/families/plan.h"
#include "engine/compiler/program/estimate.h"
#include "engine/tuning/machine_facts.h"
#include "engine/tuning/steering/live_run.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tw {
namespace {

/// A busy machine can only lower a peak, so the highest that was ever seen stands.
void raisePeak(RunContext& context, const Peak& seen) {
    const Peak before = context.progress.peak.value_or(Peak());
    const Peak peak{std::max(before.gflops, seen.gflops), std::max(before.gigabytesPerSecond, seen.gigabytesPerSecond)};
    context.progress.peak = peak;
    setMachineNumber(context.run, peakKey, peak.gflops);
    setMachineNumber(context.run, bandwidthKey, peak.gigabytesPerSecond);
}

ModelOptions modelOptionsOf(const WorkloadRecord& workload) {
    ModelOptions sizes;
    try {
        const auto json = nlohmann::json::parse(workload.options);
        json.at("dims").get_to(sizes.dims);
        json.at("shapes").get_to(sizes.shapes);
    } catch (const nlohmann::json::exception&) {
        return {};
    }
    return sizes;
}

void reckonOtherLayers(RunContext& context) {
    const WorkloadRecord workload = context.study.workload(context.run.workload);
    if (workload.kind == "model" && otherLayersSecondsOf(context.run) == 0) {
        context.takeTurn(MachineUse::Building);
        context.enter("start");
        setMachineNumber(context.run, otherLayersKey,
                         otherLayersSeconds(pathFromText(workload.source), modelOptionsOf(workload),
                                            context.run.conditions.threads));
    }
}

} // namespace

void recallLimits(RunContext& context) {
    const RunConditions& now = context.run.conditions;
    for (const Run& run : context.study.runs()) {
        const RunConditions& then = run.conditions;
        if (then.device != now.device || then.cpu != now.cpu || then.target != now.target ||
            then.threads != now.threads) {
            continue;
        }
        if (const std::optional<Peak> peak = peakOf(run)) {
            raisePeak(context, *peak);
        }
        if (run.workload == context.run.workload && otherLayersSecondsOf(run) > 0) {
            setMachineNumber(context.run, otherLayersKey, otherLayersSecondsOf(run));
        }
    }
}

void findLimits(RunContext& context) {
    reckonOtherLayers(context);
    context.takeTurn(MachineUse::Timing);
    context.enter("start");
    context.bench.label = {"peak"};
    const PeakReply reply = context.bench.peak({context.run.conditions.target, context.run.conditions.threads});
    if (reply.outcome.ok() && reply.flops > 0) {
        raisePeak(context, {reply.flops / 1e9, reply.bytesPerSecond / 1e9});
    }
    context.save();
}

std::optional<double> floorSecondsOf(const RunContext& context, TaskSearch& task) {
    const std::optional<Peak>& peak = context.progress.peak;
    const Candidate* leader = task.board.leader();
    if (!peak || leader == nullptr || !task.task().isOperator()) {
        return std::nullopt;
    }
    const RunConditions& conditions = context.run.conditions;
    const Plan plan = planFor(parseOperator(task.task().spec), leader->config, conditions.target, conditions.threads);
    const Product& product = plan.product;
    double flop = 2;
    for (const std::int64_t extent :
         {product.batches, product.groups, product.rows, product.columns, product.depth, product.taps}) {
        flop *= static_cast<double>(extent);
    }
    const bool streams = context.timing.cache == CacheMode::WeightsInMemory && peak->gigabytesPerSecond > 0;
    const double bytes = static_cast<double>(plan.packed().streamed) * sizeof(float);
    return std::max(flop / peak->gflops, streams ? bytes / peak->gigabytesPerSecond : 0) / 1e9;
}

} // namespace tw
