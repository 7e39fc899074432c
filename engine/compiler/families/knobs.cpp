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

void resetIgnoredKnobs(const Plan& plan, Schedule& schedule) {
    const Schedule unset;
    const bool direct = schedule.algorithm == Algorithm::Direct;
    if (!direct) {
        schedule.packA = schedule.packB = false;
    }
    if (!direct || (plan.rows.blocksPerPart() == 1 && plan.columns.blocksPerPart() == 1)) {
        schedule.blockOrder = unset.blockOrder;
    }
    if (schedule.algorithm == Algorithm::Dot || plan.rows.blockTiles == 1 || plan.columns.blockTiles == 1) {
        schedule.tileOrder = unset.tileOrder;
    }
    if (schedule.algorithm == Algorithm::Depthwise) {
        schedule.unroll = unset.unroll;
        schedule.split = schedule.split == Split::Batch ? Split::Rows : schedule.split;
    }
    if (isWinograd(schedule.algorithm)) {
        schedule.prefetchOutput = false;
    }
    if (schedule.algorithm == Algorithm::Dot) {
        schedule.prefetch = Prefetch::None;
        schedule.prefetchOutput = false;
    }
    if (direct && schedule.prefetch == Prefetch::Next && !plan.hasConstantWeights() && !schedule.packB) {
        schedule.prefetch = Prefetch::Ahead;
    }
    if (plan.jobs() == 1) {
        schedule.jobs = 1;
    }
    if (plan.jobs() == 1 || (schedule.split == Split::Grid && plan.columns.parts == 1)) {
        schedule.split = unset.split;
    }
}

} // namespace

template <typename Field>
void KnobSet::offer(const char* name, Field Schedule::* field, const std::vector<Field>& values,
                    const std::vector<const char*>& labels) {
    fixed_.*field = values.front();
    if (values.size() == 1 && name != std::string_view("algorithm")) {
        return;
    }
    Entry entry{
        .knob = {name, {}},
        .read = [field](const Schedule& schedule) { return static_cast<std::int64_t>(schedule.*field); },
        .write = [field](Schedule& schedule, std::int64_t number) { schedule.*field = static_cast<Field>(number); }};
    for (const Field value : values) {
        const auto number = static_cast<std::int64_t>(value);
        entry.numbers.push_back(number);
        entry.knob.values.push_back(labels.empty() ? KnobValue(number) : KnobValue(std::string(labels.at(number))));
    }
    entries_.push_back(std::move(entry));
}

KnobSet::KnobSet(const Operator& op, const ScheduleOptions& options) : op_(op), target_(options.target) {
    const std::vector<Algorithm> algorithms = algorithmsFor(op, options);
    const Product product = productOf(op, algorithms.front());
    const bool depthwise = algorithms.front() == Algorithm::Depthwise;
    const bool dot = algorithms.back() == Algorithm::Dot;
    const bool matmul = std::holds_alternative<Matmul>(op.shape);
    const std::int64_t vectors = dot ? product.columns : divideUp(product.columns, target_.lanes());

    offer("algorithm", &Schedule::algorithm, algorithms, {"direct", "dot", "depthwise", "winograd2", "winograd4"});
    offer("tile_rows", &Schedule::tileRows, oneTo(std::min<std::int64_t>(product.rows, 14)));
    offer("tile_vectors", &Schedule::tileVectors, oneTo(std::min<std::int64_t>(vectors, product.rows < 4 ? 12 : 6)));
    if (!depthwise) {
        offer("unroll", &Schedule::unroll, Numbers{1, 2, 3, 4, 8});
    }
    offerBlocks(algorithms);
    const std::vector<const char*> orders = {"columns", "rows"};
    if (hasPadding(op) || depthwise) {
        // Padded input lines are copied once for each block of rows, so that loop is the outer one.
        fixed_.blockOrder = Order::Rows;
    } else {
        offer("block_order", &Schedule::blockOrder, {Order::Columns, Order::Rows}, orders);
    }
    offer("tile_order", &Schedule::tileOrder, {Order::Columns, Order::Rows}, orders);
    if (product.linear) {
        offer("pack_a", &Schedule::packA, {false, true});
    }
    if (matmul) {
        offer("pack_b", &Schedule::packB, {false, true});
    }
    offer("prefetch", &Schedule::prefetch, {Prefetch::None, Prefetch::Ahead, Prefetch::Next},
          {"none", "ahead", "next"});
    offer("prefetch_output", &Schedule::prefetchOutput, {false, true});
    offerThreads(options.threads, depthwise ? Product{} : product);
}

void KnobSet::offerBlocks(const std::vector<Algorithm>& algorithms) {
    const Product product = productOf(op_, algorithms.front());
    blockRows_ = blockSizes(4, product.rows);
    blockColumns_ = blockSizes(8, product.columns);
    blockDepths_ = blockSizes(product.taps > 1 ? 8 : 32, product.depth);
    offer("block_rows", &Schedule::blockRows, blockRows_);
    offer("block_columns", &Schedule::blockColumns, blockColumns_);
    offer("block_depth", &Schedule::blockDepth, blockDepths_);
}

void KnobSet::offerThreads(int threads, const Product& product) {
    if (threads == 1) {
        return;
    }
    offer("jobs", &Schedule::jobs, Numbers{1, threads, 2 * threads, 4 * threads});
    std::vector<Split> splits = {Split::Rows, Split::Columns};
    if (product.batches * product.groups > 1) {
        splits.push_back(Split::Batch);
    }
    splits.push_back(Split::Grid);
    offer("split", &Schedule::split, splits, {"rows", "columns", "batch", "grid"});
}

std::vector<Knob> KnobSet::knobs() const {
    std::vector<Knob> knobs;
    knobs.reserve(entries_.size());
    for (const Entry& entry : entries_) {
        knobs.push_back(entry.knob);
    }
    return knobs;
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
    schedule.blockDepth = schedule.algorithm == Algorithm::Direct ? plan.depth.largest() : blockDepths_.back();
    if (schedule.algorithm == Algorithm::Dot) {
        schedule.blockRows = blockRows_.back();
        schedule.blockColumns = blockColumns_.back();
    }
    resetIgnoredKnobs(plan, schedule);
    return nearest(schedule);
}

} // namespace tw
