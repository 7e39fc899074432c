#include "engine/compiler/llvm/kernels/job.h"
#include "engine/base/text.h"
#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/kernels/multiplier.h"

namespace tw {
namespace {

Int startOf(const Tiling& tiling, const Int& tile) {
    // Sizes only fall, so the start is the lowest of the lines that continue each run.
    Int start = tiling.extent();
    for (const TileRun& run : tiling.runs) {
        start = min(start, tile * run.size + (run.start - run.firstTile * run.size));
    }
    return start;
}

std::string plural(std::string_view noun) {
    return noun == "query" ? "queries" : concat(noun, noun.ends_with("ch") ? "es" : "s");
}

std::string sizeText(std::int64_t floats) {
    const std::int64_t bytes = floats * std::int64_t{sizeof(float)};
    return bytes < 1024 ? concat(bytes, " bytes") : concat(divideUp(bytes, 1024), " KiB");
}

void writeHeading(Outline& outline, const Plan& plan) {
    const Product& product = plan.product;
    outline.line(concat("# ", product.rows, " ", plural(product.rowName), " x ", product.columns, " ",
                        plural(product.columnName), ", depth ", product.depth));
    outline.line(concat("# ", nameOf(plan.target.isa), ": ", plan.target.lanes(), " floats a vector"));
    outline.line(concat("# sums in ", plan.rows.tiles.largest() * plan.tileVectors(), " of ",
                        plan.target.vectorRegisters(), " registers"));
    if (plan.micro.sumsWords()) {
        outline.line(concat("# exact integer sums: a step of the depth has ", plan.micro.termsPerStep(), " terms"));
    }
    if (plan.hasConstantWeights()) {
        outline.line("# W packed once: ", sizeText(plan.packed().size));
    }
    if (plan.scratch().size > 0) {
        outline.line("# scratch for a job: ", sizeText(plan.scratch().size));
    }
    outline.line("");
}

void forEachBlock(const Job& job, const Partition& partition, const char* noun, const Range& tiles,
                  const std::function<void(Range)>& body) {
    if (partition.blocksPerPart() == 1 && (!hasOpenRows(job.plan.op) || &partition != &job.plan.rows)) {
        body(tiles);
        return;
    }
    const auto named = job.outline.loop(concat(noun, "_block"), partition.blocksPerPart(),
                                        concat("up to ", partition.blockExtent(), " ", plural(noun)));
    job.code.loop(tiles.begin, tiles.end, partition.blockTiles,
                  [&](const Int& first) { body({first, min(first + partition.blockTiles, tiles.end)}); });
}

Outline::Block nameTiles(Outline& outline, const Partition& partition, const char* noun) {
    return outline.loop(concat(noun, "_tile"), partition.blockTiles,
                        concat(sizesText(partition.tiles), " ", partition.tiles.largest() == 1 ? noun : plural(noun)));
}

} // namespace

Range partOf(const Int& count, std::int64_t parts, const Int& part) {
    return {part * count / parts, (part + 1) * count / parts};
}

Range elementsOf(const Tiling& tiling, const Range& tiles) {
    return {startOf(tiling, tiles.begin), startOf(tiling, tiles.end)};
}

void forEachTile(Code& code, const Tiling& tiling, const Range& tiles, const std::function<void(Tile)>& body) {
    for (const TileRun& run : tiling.runs) {
        const std::int64_t runEnd = run.firstTile + run.count;
        const Int begin = run.firstTile == 0 ? tiles.begin : max(tiles.begin, run.firstTile);
        const Int end = runEnd == tiling.count() ? tiles.end : min(tiles.end, runEnd);
        if (run.count == 1) {
            code.when(code.less(begin, end), [&] { body({run.firstTile, run.start, run.size, run.start}); }, [] {});
            continue;
        }
        code.loop(begin, end, 1, [&](const Int& index) {
            body({index, index * run.size + (run.start - run.firstTile * run.size), run.size, run.start});
        });
    }
}

std::string sizesText(const Tiling& tiling) {
    return join(tiling.runs, " or ", &TileRun::size);
}

Job::Job(Code& code, Outline& outline, const Plan& plan, const Values& arguments, const Int& index)
    : code(code), outline(outline), plan(plan), vectors(code, plan.target), packed(code.pointer(arguments[Packed])),
      arguments(arguments), index(index) {
    const std::int64_t columnParts = plan.columns.parts;
    const std::int64_t rowParts = plan.rows.parts;
    batches = partOf(plan.product.batches * plan.product.groups, plan.batchParts,
                     index / (columnParts * rowParts) % plan.batchParts);
    Int tileCount = plan.rows.tiles.count();
    if (hasOpenRows(plan.op)) {
        // As Tiling::balanced cuts them.
        const Int rows = size(0);
        tileCount = (rows + (plan.rows.tiles.largest() - 1)) / plan.rows.tiles.largest();
        leastRows_ = rows / max(tileCount, 1);
        tallerTiles_ = rows - leastRows_ * tileCount;
    }
    rowTiles = partOf(tileCount, rowParts, index / columnParts % rowParts);
    columnTiles = partOf(plan.columns.tiles.count(), columnParts, index % columnParts);
    input = vectors.of(plan.op.format.x).pointer(code.pointerEntry(arguments[Inputs], 0));
    weights = plan.hasConstantWeights() ? cellsAt(vectors, plan.micro, packed + plan.packed().weights)
                                        : code.pointerEntry(arguments[Inputs], 1);
    residual = plan.op.epilogue.residual != Residual::None ? code.pointerEntry(arguments[Inputs], 1) : Ptr();
    ranges = plan.op.format.hasIntegerSums() ? code.pointerEntry(arguments[Inputs], std::ssize(inputsOf(plan.op)) - 1)
                                             : Ptr();
    output = vectors.of(plan.op.format.y).pointer(code.pointerEntry(arguments[Outputs], 0));
    inputPitch = plan.op.onSlices ? size(0) : inputsOf(plan.op).front().shape.back();
    outputPitch = plan.op.onSlices ? size(1) : plan.outputChannels();
    residualPitch = plan.op.onSlices ? size(2) : plan.outputChannels();
    scratch = code.pointer(arguments[Scratch]) + index * plan.scratch().size;
    writeHeading(outline, plan);
}

Int Job::size(std::int64_t entry) const {
    return code.indexEntry(code.pointerEntry(arguments[Outputs], 1).value(), entry);
}

Range Job::rowsOf(const Range& tiles) const {
    const auto start = [&](const Int& tile) { return tile * leastRows_ + min(tile, tallerTiles_); };
    return hasOpenRows(plan.op) ? Range{start(tiles.begin), start(tiles.end)} : elementsOf(plan.rows.tiles, tiles);
}

void Job::forEachOpenTile(const Range& tiles, const std::function<void(Tile)>& body) const {
    code.loop(tiles.begin, tiles.end, 1, [&](const Int& tile) {
        const Range rows = rowsOf({tile, tile + 1});
        const Int count = rows.end - rows.begin;
        const std::function<void(std::int64_t)> atMost = [&](std::int64_t height) {
            code.when(
                height == 1 ? code.equal(1, 1) : code.equal(count, height), [&] { body({tile, rows.begin, height}); },
                [&] { atMost(height - 1); });
        };
        atMost(plan.rows.tiles.largest());
    });
}

Outline::Block Job::nameJobs() const {
    std::vector<std::string> shares;
    for (const auto& [noun, parts] : {std::pair(plan.product.batchesAreLines ? "line" : "batch", plan.batchParts),
                                      {plan.product.rowName, plan.rows.parts},
                                      {plan.product.columnName, plan.columns.parts}}) {
        if (parts > 1) {
            shares.push_back(concat(plural(noun), " in ", parts, " parts"));
        }
    }
    return {outline, plan.jobs() > 1, concat("parallel for job in 0..", plan.jobs(), ":  # "), join(shares, ", ")};
}

void Job::forEachBatch(const std::function<void(Int)>& body) const {
    const Product& product = plan.product;
    const auto named = outline.loop(product.batchName, divideUp(product.batches * product.groups, plan.batchParts));
    code.loop(batches.begin, batches.end, 1, body);
}

void Job::forEachRowBlock(const std::function<void(Range)>& body) const {
    forEachBlock(*this, plan.rows, plan.product.rowName, rowTiles, body);
}

void Job::forEachColumnBlock(const std::function<void(Range)>& body) const {
    forEachBlock(*this, plan.columns, plan.product.columnName, columnTiles, body);
}

void Job::forEachRowTile(const Tiling& rows, const Range& rowBlock, const std::function<void(Tile)>& body) const {
    const auto named = nameTiles(outline, plan.rows, plan.product.rowName);
    hasOpenRows(plan.op) ? forEachOpenTile(rowBlock, body) : tw::forEachTile(code, rows, rowBlock, body);
}

void Job::forEachTile(Order order, const Tiling& rows, const Range& rowBlock, const Range& columnBlock,
                      const std::function<void(Tile row, Tile column)>& body) const {
    const auto eachRow = [&](const std::function<void(Tile)>& inner) { forEachRowTile(rows, rowBlock, inner); };
    const auto eachColumn = [&](const std::function<void(Tile)>& inner) {
        const auto named = nameTiles(outline, plan.columns, plan.product.columnName);
        tw::forEachTile(code, plan.columns.tiles, columnBlock, inner);
    };
    if (order == Order::Rows) {
        eachRow([&](const Tile& row) { eachColumn([&](const Tile& column) { body(row, column); }); });
    } else {
        eachColumn([&](const Tile& column) { eachRow([&](const Tile& row) { body(row, column); }); });
    }
}

} // namespace tw
