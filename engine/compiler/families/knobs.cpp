#include "engine/compiler/families/knobs.h"

#include <algorithm>
#include <numeric>

namespace tw {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers oneTo(std::int64_t last) {
    Numbers numbers(static_cast<std::size_t>(last));
    std::iota(numbers.begin(), numbers.end(), 1);
    return numbers;
}

/// Powers of two and the sizes halfway between them, up to the first that covers the extent.
Numbers blockSizes(std::int64_t smallest, std::int64_t extent) {
    constexpr std::int64_t finelySpacedBelow = 1024;
    Numbers sizes = {smallest};
    for (std::int64_t power = smallest; sizes.back() < extent; power *= 2) {
        if (power >= 16 && power < finelySpacedBelow) {
            sizes.push_back(power * 3 / 2);
        }
        if (sizes.back() < extent) {
            sizes.push_back(power * 2);
        }
    }
    return sizes;
}

std::int64_t smallestEqualBlock(const Numbers& sizes, const Partition& partition) {
    return *std::find_if(sizes.begin(), sizes.end() - 1,
                         [&](std::int64_t size) { return partition.blockTilesFor(size) >= partition.blockTiles; });
}

} // namespace

bool KnobSet::mattersToAny(bool FamilyKnobs::* knob) const {
    return knob == nullptr || std::ranges::any_of(families, [&](const auto* family) { return family->knobs.*knob; });
}

template <typename Field>
void KnobSet::offer(const char* name, Field Schedule::* field, const std::vector<Field>& values,
                    bool FamilyKnobs::* mattersIf, const std::vector<const char*>& labels) {
    fixed_.*field = values.front();
    if (values.size() == 1 || !mattersToAny(mattersIf)) {
        return;
    }
    // A family without blocks takes the whole extent at once.
    const bool isBlock = mattersIf == &FamilyKnobs::rowBlocks || mattersIf == &FamilyKnobs::columnBlocks ||
                         mattersIf == &FamilyKnobs::depthBlocks;
    entries_.push_back(
        {.read = [field](const Schedule& schedule) { return static_cast<std::int64_t>(schedule.*field); },
         .write = [field](Schedule& schedule, std::int64_t number) { schedule.*field = static_cast<Field>(number); },
         .mattersIf = mattersIf,
         .idle = isBlock ? static_cast<int>(values.size()) - 1 : 0});
    knobs.push_back({name, {}});
    for (const Field value : values) {
        const std::int64_t number = entries_.back().numbers.emplace_back(static_cast<std::int64_t>(value));
        knobs.back().values.push_back(labels.empty() ? KnobValue(number) : KnobValue(std::string(labels.at(number))));
    }
}

void KnobSet::offerFamilies(const ScheduleOptions& options) {
    const auto isAlone = [&](const KernelFamily* family) { return family->fit(op_, options) == Fit::Alone; };
    const Fit wanted = std::ranges::any_of(kernelFamilies, isAlone) ? Fit::Alone : Fit::Yes;
    entries_.push_back(
        {.read = [](const Schedule& schedule) { return positionOf(schedule.family); },
         .write = [](Schedule& schedule, std::int64_t number) { schedule.family = kernelFamilies.at(number); }});
    knobs.push_back({"algorithm", {}});
    for (const KernelFamily* family : kernelFamilies) {
        if (family->fit(op_, options) == wanted) {
            families.push_back(family);
            entries_.back().numbers.push_back(positionOf(family));
            knobs.back().values.emplace_back(std::string(family->name));
        }
    }
}

KnobSet::KnobSet(const Operator& op, const ScheduleOptions& options) : op_(op), target_(options.target) {
    offerFamilies(options);
    // The sizes on offer are for the first family's product.
    const Product product = families.front()->productOf(op);
    std::int64_t vectors = 1;
    for (const KernelFamily* family : families) {
        vectors = std::max(vectors, divideUp(product.columns, family->productOf(op).columnsPerVector(target_.lanes())));
    }
    // With open rows, a kernel has the code of every lower tile too.
    offer("tile_rows", &Schedule::tileRows, oneTo(std::min<std::int64_t>(product.rows, hasOpenRows(op) ? 8 : 14)));
    offer("tile_vectors", &Schedule::tileVectors, oneTo(std::min<std::int64_t>(vectors, product.rows < 4 ? 12 : 6)));
    offer("unroll", &Schedule::unroll, Numbers{1, 2, 3, 4, 8}, &FamilyKnobs::unroll);

    blockRows_ = blockSizes(4, product.rows);
    blockColumns_ = blockSizes(8, product.columns);
    offer("block_rows", &Schedule::blockRows, blockRows_, &FamilyKnobs::rowBlocks);
    offer("block_columns", &Schedule::blockColumns, blockColumns_, &FamilyKnobs::columnBlocks);
    offer("block_depth", &Schedule::blockDepth, blockSizes(product.taps > 1 ? 8 : 32, product.depth),
          &FamilyKnobs::depthBlocks);
    const std::vector<const char*> orders = {"columns", "rows"};
    if (hasPadding(op) || !mattersToAny(&FamilyKnobs::blockOrder)) {
        // Padded input lines are copied once for each block of rows, so that loop is the outer one.
        fixed_.blockOrder = Order::Rows;
    } else {
        offer("block_order", &Schedule::blockOrder, {Order::Columns, Order::Rows}, &FamilyKnobs::blockOrder, orders);
    }
    offer("tile_order", &Schedule::tileOrder, {Order::Columns, Order::Rows}, &FamilyKnobs::tileOrder, orders);

    if (product.linear) {
        offer("pack_a", &Schedule::packA, {false, true}, &FamilyKnobs::packing);
    }
    if (!hasConstantWeights(op) || narrowMicroKernel(op, target_.isa).scalesWeights()) {
        offer("pack_b", &Schedule::packB, {false, true}, &FamilyKnobs::packing);
    }
    offer("prefetch", &Schedule::prefetch, {Prefetch::None, Prefetch::Ahead, Prefetch::Next}, &FamilyKnobs::prefetch,
          {"none", "ahead", "next"});
    offer("prefetch_output", &Schedule::prefetchOutput, {false, true}, &FamilyKnobs::prefetchOutput);

    if (const std::int64_t threads = options.threads; threads > 1) {
        offer("jobs", &Schedule::jobs, Numbers{1, threads, 2 * threads, 4 * threads});
        std::vector splits = {Split::Rows, Split::Columns, Split::Batch, Split::Grid};
        if (product.batches * product.groups == 1 || product.batchesAreLines) {
            std::erase(splits, Split::Batch);
        }
        if (std::holds_alternative<Attention>(op.shape)) {
            splits = {Split::Rows};
        }
        offer("split", &Schedule::split, splits, nullptr, {"rows", "columns", "batch", "grid"});
    }
}

Plan KnobSet::planAt(const Point& point) const {
    Schedule schedule = fixed_;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        entries_[index].write(schedule, entries_[index].numbers.at(point.at(index)));
    }
    return {op_, schedule, target_};
}

Point KnobSet::nearest(const Schedule& schedule) const {
    Point point;
    point.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        const auto found = std::lower_bound(entry.numbers.begin(), entry.numbers.end() - 1, entry.read(schedule));
        point.push_back(static_cast<int>(found - entry.numbers.begin()));
    }
    return point;
}

Point KnobSet::normalForm(const Point& point) const {
    const Plan plan = planAt(point);
    Schedule schedule = plan.schedule;
    schedule.tileRows = plan.rows.tiles.largest();
    schedule.tileVectors = plan.tileVectors();
    schedule.blockRows = smallestEqualBlock(blockRows_, plan.rows);
    schedule.blockColumns = smallestEqualBlock(blockColumns_, plan.columns);
    schedule.blockDepth = plan.depth.largest();
    if (plan.rows.blocksPerPart() == 1 && plan.columns.blocksPerPart() == 1) {
        schedule.blockOrder = Order::Columns;
    }
    if (plan.rows.blockTiles == 1 || plan.columns.blockTiles == 1) {
        schedule.tileOrder = Order::Columns;
    }
    if (std::holds_alternative<Attention>(op_.shape)) {
        schedule.prefetch = schedule.prefetch == Prefetch::None ? Prefetch::None : Prefetch::Next;
    } else if (schedule.prefetch == Prefetch::Next && !plan.hasConstantWeights() && !schedule.packB) {
        schedule.prefetch = Prefetch::Ahead;
    }
    if (plan.jobs() == 1) {
        schedule.jobs = 1;
    }
    if (plan.jobs() == 1 || (schedule.split == Split::Grid && plan.columns.parts == 1) ||
        (schedule.split == Split::Batch && plan.product.batchesAreLines)) {
        schedule.split = Split::Rows;
    }
    Point normal = nearest(schedule);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        const Entry& entry = entries_[index];
        if (entry.mattersIf != nullptr && !(schedule.family->knobs.*entry.mattersIf)) {
            normal[index] = entry.idle;
        }
    }
    return normal;
}

} // namespace tw
