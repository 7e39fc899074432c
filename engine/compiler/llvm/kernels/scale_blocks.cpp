#include "engine/compiler/llvm/kernels/scale_blocks.h"

namespace tw {
namespace {

/// The body gets each stretch of the depth that shares its scales. Its `leftOffset` says where that starts.
Values forEachScaleBlock(const Job& job, const ScaledPanel& panel, Values carried,
                         const std::function<Values(const TileOperands&, const Values&)>& body) {
    const Plan& plan = job.plan;
    const TileOperands& whole = panel.operands;
    const Multiplier multiplier(job.vectors, plan.micro);
    const std::int64_t perVector = plan.scaleBlocks() * plan.floatsPerBlock();
    const Ptr scales = job.packed + plan.packed().blockScales + panel.firstColumn / job.vectors.lanes * perVector;
    const auto named = job.outline.loop("scale_block", divideUp(whole.depth, plan.scaleBlock()));
    for (const TileRun& run : Tiling::uniform(whole.depth, plan.scaleBlock()).runs) {
        const auto addBlock = [&](const Int& start, const Values& sofar) {
            TileOperands part = advanced(whole, start);
            part.leftOffset = start;
            part.depth = run.size;
            const Ptr first = scales + (panel.firstStep + start) / plan.scaleBlock() * plan.floatsPerBlock();
            for (std::int64_t at = 0; at < whole.rightWidth / job.vectors.lanes; ++at) {
                part.scales.push_back(multiplier.scaleAt(first + at * perVector, plan.op.format.zeros));
            }
            return body(part, sofar);
        };
        carried = job.code.loop(run.start, run.start + run.count * run.size, run.size, carried, addBlock);
    }
    return carried;
}

} // namespace

Values accumulateScaled(const Job& job, const ScaledPanel& panel, const Values& sums) {
    return forEachScaleBlock(job, panel, sums, [&](const TileOperands& part, const Values& sofar) {
        return accumulateTile(job, part, job.plan.schedule.unroll, sofar);
    });
}

void widenPanel(const Job& job, const ScaledPanel& panel, const Ptr& to) {
    const Vectors& vectors = job.vectors;
    forEachScaleBlock(job, panel, {}, [&](const TileOperands& part, const Values& nothing) {
        job.outline.line("widen the block of W into scratch");
        job.code.loop(0, part.depth, 1, [&](const Int& step) {
            const Ptr from = part.right + step * part.rightStride;
            const Ptr row = to + (part.leftOffset + step) * part.rightWidth;
            for (std::int64_t at = 0; at < part.rightWidth; at += vectors.lanes) {
                vectors.store(part.loadRight(vectors, from, at / vectors.lanes), row + at);
            }
        });
        return nothing;
    });
}

} // namespace tw
