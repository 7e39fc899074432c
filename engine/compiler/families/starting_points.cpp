#include "engine/compiler/families/starting_points.h"

#include "engine/compiler/families/features.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

// Caches that nearly every current core has at least, in floats. The search adapts to the real ones.
constexpr std::int64_t firstCache = 32 * 1024 / 4;
constexpr std::int64_t secondCache = 512 * 1024 / 4;

constexpr std::int64_t floatsPerPage = 4096 / 4;

// Below this, waking other threads costs more than they save.
constexpr std::int64_t smallestThreadedFlop = 100'000;

constexpr std::size_t tilesPerAlgorithm = 3;

/// The largest power of two that is at most the limit: knobs offer those exactly.
std::int64_t sizeWithin(std::int64_t limit) {
    std::int64_t size = 1;
    while (size * 2 <= limit) {
        size *= 2;
    }
    return size;
}

/// A panel of weights stays in the first cache while a block of rows passes it from the second.
Schedule panelResident(const Plan& plan) {
    Schedule schedule = plan.schedule;
    const Product& product = plan.product;
    const std::int64_t width = plan.wholeVectors(plan.columns.tiles.largest());
    schedule.blockDepth = std::max<std::int64_t>(32, sizeWithin(firstCache / (width * product.taps)));
    const std::int64_t depth = std::min(product.depth, schedule.blockDepth);
    schedule.blockRows = sizeWithin(secondCache / 2 / (product.linear ? depth : product.depth * 4));
    schedule.blockColumns = plan.hasConstantWeights() ? product.columns : sizeWithin(4 * secondCache / depth);
    schedule.blockOrder = product.linear && !plan.hasConstantWeights() ? Order::Columns : Order::Rows;
    schedule.prefetch = plan.packed().size > secondCache / 2 ? Prefetch::Next : Prefetch::None;
    return schedule;
}

/// A tile's rows stay in the first cache while a block of weights passes them from the second.
Schedule rowsResident(const Plan& plan) {
    Schedule schedule = plan.schedule;
    const Product& product = plan.product;
    schedule.blockDepth = std::max<std::int64_t>(32, sizeWithin(firstCache / 8 / product.taps));
    const std::int64_t depth = std::min(product.depth, schedule.blockDepth) * product.taps;
    schedule.blockColumns = sizeWithin(secondCache / 2 / depth);
    schedule.blockRows = product.linear ? product.rows : sizeWithin(secondCache / 8 / product.depth);
    schedule.tileOrder = Order::Rows;
    schedule.prefetch = plan.packed().size > secondCache / 2 ? Prefetch::Next : Prefetch::None;
    return schedule;
}

/// Transformed inputs fill part of the second cache, unless reading the weights again would cost more than they do.
Schedule winogradBlocks(const Plan& plan, std::int64_t budget) {
    Schedule schedule = plan.schedule;
    const Product& product = plan.product;
    schedule.blockRows = std::max<std::int64_t>(16, sizeWithin(budget / (product.taps * product.depth)));
    schedule.blockColumns = 64;
    schedule.prefetch = Prefetch::Next;
    return schedule;
}

std::vector<Schedule> blockingsOf(const Plan& plan) {
    if (plan.schedule.algorithm == Algorithm::Direct) {
        std::vector<Schedule> schedules = {panelResident(plan), rowsResident(plan)};
        // Rows that are whole pages apart compete for the same few sets of the cache, unless they are copied.
        if (plan.product.linear && plan.product.depth % floatsPerPage == 0 && plan.product.rows > 64) {
            schedules.push_back(schedules.front());
            schedules.back().packA = true;
        }
        return schedules;
    }
    if (isWinograd(plan.schedule.algorithm)) {
        return {winogradBlocks(plan, secondCache / 2), winogradBlocks(plan, 2 * secondCache)};
    }
    if (plan.schedule.algorithm == Algorithm::Dot) {
        // Each column is a stream from memory, and cores follow only a few at full speed.
        Schedule fewStreams = plan.schedule;
        fewStreams.tileVectors = std::min<std::int64_t>(fewStreams.tileVectors, 5);
        return {plan.schedule, fewStreams};
    }
    Schedule channelsInside = plan.schedule;
    channelsInside.tileOrder = Order::Rows;
    Schedule prefetching = channelsInside;
    prefetching.prefetch = Prefetch::Ahead;
    channelsInside.prefetchOutput = false;
    return {channelsInside, prefetching};
}

Split splitFor(const Product& product, int threads) {
    if (product.batches * product.groups >= threads) {
        return product.depth == 1 && product.groups == 1 ? Split::Rows : Split::Batch;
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

Schedule unblocked(const Operator& op, Algorithm algorithm, int threads) {
    const Product product = productOf(op, algorithm);
    const bool large = product.depth * product.columns > firstCache;
    return {.algorithm = algorithm,
            .unroll = unrollFor(product),
            .blockRows = product.rows,
            .blockColumns = product.columns,
            .blockDepth = product.depth,
            .packB = std::holds_alternative<Matmul>(op.shape) && large && product.rows > 16,
            .prefetchOutput = outputOf(op).elements() > secondCache / 2,
            .jobs = flopOf(op) < smallestThreadedFlop ? 1 : threads,
            .split = splitFor(product, threads)};
}

/// The algorithm with each of its best register tiles, the best first.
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
    for (auto next = ranked.begin(); next != ranked.end() && plans.size() < tilesPerAlgorithm; ++next) {
        plans.push_back(next->second);
    }
    return plans;
}

} // namespace

std::vector<Point> startingPoints(const Operator& op, const ScheduleOptions& options, const KnobSet& knobs) {
    std::multimap<double, std::vector<Plan>> byAlgorithm;
    for (const Algorithm algorithm : algorithmsFor(op, options)) {
        std::vector<Plan> plans = bestTiles(unblocked(op, algorithm, options.threads), knobs, options.target);
        const double cycles = estimatedCycles(plans.front());
        byAlgorithm.emplace(cycles, std::move(plans));
    }

    std::vector<Point> points;
    const auto add = [&](const Schedule& schedule) {
        const Point point = knobs.normalForm(knobs.nearest(schedule));
        if (std::find(points.begin(), points.end(), point) == points.end()) {
            points.push_back(point);
        }
    };
    const double hopeless = 1.5 * byAlgorithm.begin()->first;
    for (std::size_t rank = 0; rank < tilesPerAlgorithm; ++rank) {
        for (const auto& [cycles, plans] : byAlgorithm) {
            if (rank >= plans.size() || (rank > 0 && estimatedCycles(plans[rank]) > hopeless)) {
                continue;
            }
            for (Schedule schedule : blockingsOf(plans[rank])) {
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
