#include "engine/compiler/program/loop_plan.h"

#include "engine/compiler/families/tiling.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <tuple>

namespace tw::network {
namespace {

/// One loop for each axis of the nest.
std::vector<Loop> loopsOf(const LoopNest& nest, const std::vector<Access>& accesses) {
    Shape extents = nest.target.shape;
    extents.insert(extents.end(), nest.reducedExtents.begin(), nest.reducedExtents.end());
    std::vector<Loop> loops;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        Loop& loop = loops.emplace_back(Loop{extents[axis], {}, 1, axis >= nest.target.shape.size()});
        const auto add = [&](const Shape& all) { loop.strides.push_back(axis < all.size() ? all[axis] : 0); };
        for (const Access& access : accesses) {
            add(access.view->strides);
            for (const Lookup& lookup : access.view->lookups) {
                add(lookup.strides);
            }
        }
    }
    return loops;
}

bool canJoin(const Loop& outer, const Loop& inner) {
    // Sums of sums round less than one long sum.
    constexpr std::int64_t longRun = 64;
    return outer.reduced == inner.reduced && (!inner.reduced || inner.extent.most() < longRun) &&
           std::ranges::equal(outer.strides, inner.strides,
                              [&](const Size& wide, const Size& narrow) { return wide == narrow * inner.extent; });
}

/// In the order of the target's memory and then of the first operand's, with neighbours joined where they can be.
std::vector<Loop> simplified(std::vector<Loop> loops, std::size_t cursors, bool inOrder) {
    std::erase_if(loops, [](const Loop& loop) { return loop.extent == 1; });
    if (!inOrder) {
        std::ranges::sort(loops, {}, [&](const Loop& loop) {
            const Integers strides = largestSizes(loop.strides);
            return std::tuple(loop.reduced, -std::abs(strides[loop.reduced && cursors > 1 ? 1 : 0]), strides);
        });
    }
    std::vector<Loop> result;
    if (loops.empty() || loops.front().reduced) {
        result.push_back({1, Shape(cursors)});
    }
    for (Loop& loop : loops) {
        if (!result.empty() && canJoin(result.back(), loop)) {
            loop.extent = loop.extent * result.back().extent;
            result.pop_back();
        }
        result.push_back(std::move(loop));
    }
    return result;
}

double arithmeticCycles(const Formula& formula) {
    double cycles = 0;
    for (const Term* term : formula.terms()) {
        const Operation operation = term->operation;
        const bool series = operation == Operation::Exponential || operation == Operation::Logarithm;
        const bool slow = operation == Operation::Divide || operation == Operation::SquareRoot;
        const bool approximated =
            operation > Operation::Logarithm || operation == Operation::Remainder ||
            (operation == Operation::Power && term->operands[1].term()->operation != Operation::Constant);
        cycles += approximated ? 25 : series ? 10 : slow ? 5 : term->operands.empty() ? 0 : 0.5;
    }
    return cycles;
}

/// What a nest costs with its vectors along one loop or another.
class Costs {
public:
    Costs(const LoopNest& nest, const LoopPlan& plan, std::int64_t lanes)
        : nest_(nest), plan_(plan), lanes_(lanes), termReads_(nest.term.reads().size()) {}

    /// Whether the target is contiguous along the innermost kept loop, and this is another.
    bool transposes(const Loop& loop) const {
        const Loop& innermost = plan_.loops[plan_.keptLoops - 1];
        return plan_.keptLoops == plan_.loops.size() && &loop != &innermost && innermost.strides.front() == 1 &&
               loop.extent.known() && innermost.extent.known();
    }

    double along(const Loop& loop) const {
        const std::span all(plan_.accesses);
        const auto outputs = static_cast<double>(elementsOf(nest_.target.shape).most());
        const auto terms = outputs * static_cast<double>(elementsOf(nest_.reducedExtents).most());
        const double vectorsPerElement = static_cast<double>(divideUp(loop.extent.most(), lanes_)) /
                                         std::max(1.0, static_cast<double>(loop.extent.most()));
        const double term =
            arithmeticCycles(nest_.term) + (plan_.wideTotals ? 1 : 0) + accessCycles(all.subspan(1, termReads_), loop);
        const double result = arithmeticCycles(nest_.result) + accessCycles(all.subspan(1 + termReads_), loop);
        const double shuffles = std::log2(static_cast<double>(lanes_));
        if (loop.reduced) {
            return terms * vectorsPerElement * term + outputs * (result + 4 * shuffles);
        }
        const double store = transposes(loop) ? 1 + shuffles / 2 : accessCycles(all.first(1), loop);
        return vectorsPerElement * (terms * term + outputs * (result + store));
    }

private:
    double accessCycles(std::span<const Access> accesses, const Loop& loop) const {
        double cycles = 0;
        for (const Access& access : accesses) {
            const bool atOnce =
                access.hasStride(loop, 0) || access.hasStride(loop, 1) || access.view->buffer == counting;
            cycles += atOnce ? 1 : 1.5 * static_cast<double>(std::min(lanes_, loop.extent.most()));
        }
        return cycles;
    }

    const LoopNest& nest_;
    const LoopPlan& plan_;
    std::int64_t lanes_;
    std::size_t termReads_;
};

void vectorise(LoopPlan& plan, const LoopNest& nest, std::int64_t lanes) {
    const Costs costs(nest, plan, lanes);
    if (nest.inOrder) {
        plan.vectorLoop = plan.keptLoops - 1;
        plan.cycles = costs.along(plan.loops.back()) * static_cast<double>(lanes);
        return;
    }
    const auto best = std::ranges::min_element(plan.loops, {}, [&](const Loop& loop) { return costs.along(loop); });
    plan.cycles = costs.along(*best);
    if (costs.transposes(*best)) {
        plan.loops[plan.keptLoops - 1].step = lanes;
        plan.transposedLoop = plan.keptLoops - 2;
    }
    // Several vectors at a time share the loop's own work, and hide a reduction's latency.
    const bool brief = arithmeticCycles(nest.result) + arithmeticCycles(nest.term) < 16;
    best->step = lanes * (brief && !plan.transposedLoop ? 4 : 1);
    plan.vectorLoop = (best->reduced ? plan.loops.size() : plan.keptLoops) - 1;
    std::rotate(best, best + 1, plan.loops.begin() + static_cast<std::ptrdiff_t>(plan.vectorLoop) + 1);
}

/// The outermost loop that divides evenly enough, so that a thread works where it did in the kernel before.
void share(LoopPlan& plan, std::int64_t threads) {
    // Handing out jobs takes about a tenth of this.
    constexpr double leastCyclesOfJob = 4000;
    const auto wanted =
        std::clamp<std::int64_t>(std::llround(std::min(plan.cycles / leastCyclesOfJob, 1e6)), 1, threads);
    for (std::size_t index = 0; index < plan.keptLoops; ++index) {
        const Loop& loop = plan.loops[index];
        const std::int64_t passes = loop.extent.most() / loop.step;
        if (std::min(passes, wanted) >= plan.jobs) {
            plan.jobs = std::min(passes, wanted);
            plan.sharedLoop = index;
        }
        // A short open loop, such as a batch, often has one pass.
        if (loop.extent.known() ? passes >= 3 * wanted || (passes > 0 && passes % wanted == 0)
                                : passes >= 16 * wanted) {
            return;
        }
    }
}

} // namespace

bool Access::hasStride(const Loop& loop, std::int64_t stride) const {
    const auto ofLookups = std::span(loop.strides).subspan(cursor + 1, view->lookups.size());
    return loop.strides[cursor] == stride && std::ranges::count(ofLookups, Size()) == std::ssize(ofLookups);
}

LoopPlan::LoopPlan(const LoopNest& nest, const Target& target, int threads) {
    std::size_t cursors = 0;
    for (const View* view : nest.views()) {
        accesses.push_back({view, cursors});
        cursors += 1 + view->lookups.size();
    }
    loops = simplified(loopsOf(nest, accesses), cursors, nest.inOrder);
    keptLoops = static_cast<std::size_t>(std::ranges::count(loops, false, &Loop::reduced));
    constexpr std::int64_t longSum = 4096;
    wideTotals = isFloat(nest.term.type()) &&
                 (nest.reduction == Reduction::Mean ||
                  (nest.reduction == Reduction::Sum && elementsOf(nest.reducedExtents).most() > longSum));
    vectorise(*this, nest, target.lanes());
    share(*this, nest.inOrder ? 1 : threads);
}

} // namespace tw::network
