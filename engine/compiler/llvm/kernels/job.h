#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/llvm/kernels/outline.h"
#include "engine/compiler/llvm/vectors.h"

#include <array>

namespace tw {

/// From `begin` up to but not including `end`.
struct Range {
    Int begin = 0;
    Int end = 0;
};

/// One of several nearly equal parts.
Range partOf(const Int& count, std::int64_t parts, const Int& part);

struct Tile {
    Int index = 0;
    Int start = 0;
    /// Known when the code is generated: each size has code of its own.
    std::int64_t size = 0;
    /// The start of the first tile that shares this code.
    std::int64_t firstStart = 0;

    Tile movedBy(const Int& elements) const { return {index, start + elements, size, firstStart}; }
};

/// The elements that those tiles cover.
Range elementsOf(const Tiling& tiling, const Range& tiles);

void forEachTile(Code& code, const Tiling& tiling, const Range& tiles, const std::function<void(Tile)>& body);

/// What the code of one job is written against. Its loops name themselves in the outline.
struct Job {
    /// `arguments` are those of the kernel's `run`.
    Job(Code& code, Outline& outline, const Plan& plan, const Values& arguments, const Int& index);

    Code& code;
    Outline& outline;
    const Plan& plan;
    const Vectors vectors;
    /// Its share: batches x groups, and tiles of rows and of columns.
    Range batches, rowTiles, columnTiles;
    /// The weights are the packed ones, or a matmul's B. The scratch is this job's own.
    Ptr packed, input, weights, residual, output, scratch;
    /// Elements from one row or pixel of each to the next.
    Int inputPitch = 0, outputPitch = 0, residualPitch = 0;
    /// With integer sums: a scale and a zero for X, or for each of its rows, and then for Y.
    Ptr ranges;
    const Values arguments;
    const Int index;

    /// Of a kernel that takes its sizes in each call.
    Int size(std::int64_t entry) const;
    Range rowsOf(const Range& tiles) const;
    /// Where that row of X has its scale, which its zero follows.
    Ptr rangeOf(const Int& row) const { return ranges + (plan.op.format.rowRanges ? row * 2 : 0); }
    const char* leftName() const { return std::array{"A", "X", "X", "K"}.at(plan.op.shape.index()); }
    const char* rightName() const { return std::array{"B", "W", "W", "Q"}.at(plan.op.shape.index()); }
    /// Names the loop over the jobs, which is the caller's.
    Outline::Block nameJobs() const;
    void forEachBatch(const std::function<void(Int)>& body) const;
    /// The body is given a block's tiles.
    void forEachRowBlock(const std::function<void(Range)>& body) const;
    void forEachColumnBlock(const std::function<void(Range)>& body) const;
    void forEachRowTile(const Tiling& rows, const Range& rowBlock, const std::function<void(Tile)>& body) const;
    /// Every tile of a block, with the rows or the columns in the outer loop. `rows` has the plan's tiles in any runs.
    void forEachTile(Order order, const Tiling& rows, const Range& rowBlock, const Range& columnBlock,
                     const std::function<void(Tile row, Tile column)>& body) const;

private:
    void forEachOpenTile(const Range& tiles, const std::function<void(Tile)>& body) const;

    /// With open rows: the rows of every tile, and how many of the first tiles have one more.
    Int leastRows_ = 0, tallerTiles_ = 0;
};

/// Such as "6 or 5".
std::string sizesText(const Tiling& tiling);

} // namespace tw
