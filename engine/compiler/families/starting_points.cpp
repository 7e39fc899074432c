#include "engine/compiler/families/features.h"
#include "engine/compiler/families/knobs.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

// Below this, waking other threads costs more than they save.
constexpr std::int64_t smallestThreadedFlop = 100'000;

constexpr std::size_t tilesPerFamily = 3;

Split splitFor(const Product& product, int threads) {
    if (product.batches * product.groups >= threads) {
        return product.depth == 1 && product.groups == 1 ? Split::Rows : Split::Batch;
    }
    // Rows stay with their thread from layer to layer, and so many hide the reading of all the weights.
    constexpr std::int64_t plentyOfRows = 48;
    if (product.linear && product.rows >= plentyOfRows * threads) {
        return Split::Rows;
    }
    // Every job reads all of the operand that is not split, so the larger one is.
    return product.columns * (product.linear ? 1 : 4) > product.rows ? Split::Columns : Split::Rows;
}

std::int64_t unrollFor(const Product& product) {
    if (product.rows == 1) {
        return 1; // the tile is so wide that one step fills an iteration
    }
    return product.depth % 4 == 0 ? 4 : 8;
}

Schedule unblocked(const Operator& op, const KernelFamily* family, int threads) {
    const Product product = family->productOf(op);
    const bool large = product.depth * product.columns > firstCache;
    return {.family = family,
            .unroll = unrollFor(product),
            .blockRows = product.rows,
            .blockColumns = product.columns,
            .blockDepth = product.depth,
            .packB = std::holds_alternative<Matmul>(op.shape) && large && product.rows > 16,
            .prefetchOutput = outputOf(op).elements() > secondCache / 2,
            .jobs = flopOf(op) < smallestThreadedFlop ? 1 : threads,
            .split = splitFor(product, threads)};
}

/// The family with each of its best register tiles, the best first.
std::vector<Plan> bestTiles(Schedule schedule, const KnobSet& knobs, const Target& target) {
    std::vector<Point> seen;
    std::multimap<double, Plan> ranked;
    for (schedule.tileVectors = 1; schedule.tileVectors < target.vectorRegisters(); ++schedule.tileVectors) {
        for (schedule.tileRows = 1; schedule.tileRows < target.vectorRegisters(); ++schedule.tileRows) {
            const Point point = knobs.normalForm(knobs.nearest(schedule));
            const Plan plan = knobs.planAt(point);
            if (fitsRegisters(plan) && std::find(seen.begin(), seen.end(), point) == seen.end()) {
                seen.push_back(point);
                ranked.emplace(estimatedCycles(plan), plan);
            }
        }
    }
    std::vector<Plan> plans;
    for (auto next = ranked.begin(); next != ranked.end() && plans.size() < tilesPerFamily; ++next) {
        plans.push_back(next->second);
    }
    return plans;
}

} // namespace

std::vector<Point> startingPoints(const Operator& op, const ScheduleOptions& options, const KnobSet& knobs) {
    std::multimap<double, std::vector<Plan>> byFamily;
    for (const KernelFamily* family : knobs.families) {
        std::vector<Plan> plans = bestTiles(unblocked(op, family, options.threads), knobs, options.target);
        const double cycles = estimatedCycles(plans.front());
        byFamily.emplace(cycles, std::move(plans));
    }

    std::vector<Point> points;
    const auto add = [&](const Schedule& schedule) {
        const Point point = knobs.normalForm(knobs.nearest(schedule));
        if (std::find(points.begin(), points.end(), point) == points.end()) {
            points.push_back(point);
        }
    };
    const double hopeless = 1.5 * byFamily.begin()->first;
    for (std::size_t rank = 0; rank < tilesPerFamily; ++rank) {
        for (const auto& [cycles, plans] : byFamily) {
            if (rank >= plans.size() || (rank > 0 && estimatedCycles(plans[rank]) > hopeless)) {
                continue;
            }
            for (Schedule schedule : plans[rank].schedule.family->blockings(plans[rank])) {
                add(schedule);
                if (rank == 0) {
                    schedule.split = schedule.split == Split::Rows ? Split::Columns : Split::Rows;
                    add(schedule);
                }
            }
        }
    }
    return points;
}

} // namespace tw
