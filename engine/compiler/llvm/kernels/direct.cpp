// Matmul, dense and direct convolution: cache blocks around register tiles.
#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/epilogue.h"
#include "engine/compiler/llvm/kernels/input_words.h"
#include "engine/compiler/llvm/kernels/scale_blocks.h"
#include "engine/compiler/llvm/kernels/windows.h"
#include "engine/compiler/llvm/kernels/zero_corrections.h"

namespace tw {
namespace {

/// One cache block: tiles of rows and of columns, at one block of the depth.
struct Block {
    Range rowTiles, columnTiles;
    Tile depth;
};

/// The product of one batch and one group.
class DirectProduct {
public:
    DirectProduct(const Job& job, const Int& batch, const Int& group)
        : job_(job), code_(job.code), vectors_(job.vectors), plan_(job.plan), product_(plan_.product),
          schedule_(plan_.schedule), scratch_(plan_.scratch()), firstChannel_(group * product_.columns),
          firstRow_(batch * product_.rows) {
        const std::int64_t pixels = product_.linear ? product_.rows : plan_.conv().h.size * plan_.conv().w.size;
        input_ = job.input + (batch * (pixels * job_.inputPitch) + group * channels_);
        weights_ = job.weights + (plan_.hasConstantWeights()
                                      ? group * (product_.taps * product_.depth * plan_.wholeVectors(product_.columns))
                                      : batch * (product_.depth * product_.columns));
        if (!product_.linear) {
            windows_.emplace(job, input_);
        }
    }

    void emit() {
        const auto forEachDepthBlock = [&](const std::function<void(Tile)>& body) {
            const auto named = job_.outline.loop("depth_block", plan_.depth.count(), sizesText(plan_.depth) + " deep");
            forEachTile(code_, plan_.depth, {0, plan_.depth.count()}, body);
        };
        if (schedule_.blockOrder == Order::Rows) {
            job_.forEachRowBlock([&](const Range& rows) {
                if (windows_) {
                    windows_->stage(rows);
                }
                forEachDepthBlock([&](const Tile& depth) {
                    packLeft({rows, {}, depth});
                    sumRows({rows, {}, depth});
                    job_.forEachColumnBlock([&](const Range& columns) {
                        packRight({rows, columns, depth});
                        emitTiles({rows, columns, depth});
                    });
                });
            });
        } else {
            job_.forEachColumnBlock([&](const Range& columns) {
                forEachDepthBlock([&](const Tile& depth) {
                    packRight({{}, columns, depth});
                    job_.forEachRowBlock([&](const Range& rows) {
                        packLeft({rows, columns, depth});
                        emitTiles({rows, columns, depth});
                    });
                });
            });
        }
    }

private:
    bool packsLeft() const { return schedule_.packA || (sumsWords_ && product_.linear); }

    void packLeft(const Block& block) {
        if (!packsLeft()) {
            return;
        }
        const Range rows = job_.rowsOf(block.rowTiles);
        job_.outline.line(concat("copy the block of ", job_.leftName(), " to scratch"));
        firstPackedRow_ = rows.begin;
        code_.loop(rows.begin, rows.end, 1, [&](const Int& row) {
            const Ptr from = input_ + (row * job_.inputPitch + block.depth.start);
            InputWords(job_, row).copy(from, job_.scratch + (row - rows.begin) * scratch_.leftRowStride,
                                       sumsWords_ ? channels_ : block.depth.size);
        });
    }

    Ptr rowSumOf(const Block& block, const Tile& row) const {
        return job_.scratch + scratch_.other + (row.start - job_.rowsOf(block.rowTiles).begin);
    }

    void sumRows(const Block& block) const {
        if (!sumsWords_ || !plan_.op.format.zeros) {
            return;
        }
        const Outline::Block named(job_.outline, true, "sum each row, for the zeros of W");
        job_.forEachRowTile(plan_.rows.tiles, block.rowTiles, [&](const Tile& row) {
            const Values zeros(row.size, vectors_.of(ElementType::I32).zero());
            storeRowSums(job_, row, accumulate(block, row, columnOfOnes(job_), zeros), rowSumOf(block, row));
        });
    }

    /// Copies a block of a matmul's B into panels, a few rows at a time: reads and writes then both run on in memory.
    void packRight(const Block& block) {
        if (!schedule_.packB) {
            return;
        }
        firstPackedColumn_ = elementsOf(plan_.columns.tiles, block.columnTiles).begin;
        if (plan_.hasConstantWeights()) {
            forEachTile(code_, plan_.columns.tiles, block.columnTiles, [&](const Tile& column) {
                widenPanel(job_, {storedRight(block, column), block.depth.start, column.start},
                           copiedPanelOf(block, column));
            });
            return;
        }
        constexpr std::int64_t rowsAtOnce = 4;
        job_.outline.line("copy the block of B to scratch");
        const Tiling slices = Tiling::uniform(block.depth.size, rowsAtOnce);
        forEachTile(code_, slices, {0, slices.count()}, [&](const Tile& slice) {
            const Ptr line = weights_ + (block.depth.start + slice.start) * product_.columns;
            forEachTile(code_, plan_.columns.tiles, block.columnTiles, [&](const Tile& column) {
                const std::int64_t width = plan_.wholeVectors(column.size);
                const Ptr from = line + column.start;
                const Ptr to = copiedPanelOf(block, column) + slice.start * width;
                for (std::int64_t row = 0; row < slice.size; ++row) {
                    for (std::int64_t at = 0; at < column.size; at += vectors_.lanes) {
                        Value values = vectors_.load(from + (row * product_.columns + at), column.size - at);
                        vectors_.store(values, to + (row * width + at));
                        if (at % floatsPerCacheLine == 0) {
                            vectors_.prefetch(from + ((row + 2 * rowsAtOnce) * product_.columns + at),
                                              Vectors::Cache::Second);
                        }
                    }
                }
            });
        });
    }

    Ptr copiedPanelOf(const Block& block, const Tile& column) const {
        return job_.scratch + scratch_.right + (column.start - firstPackedColumn_) * block.depth.size;
    }

    /// The right operand where it lies: a matmul's B, strips or a panel.
    TileOperands storedRight(const Block& block, const Tile& column) const {
        const std::int64_t width = plan_.wholeVectors(column.size);
        TileOperands operands{
            .rightStride = width, .rightWidth = width, .depth = block.depth.size, .micro = plan_.micro};
        if (!plan_.hasConstantWeights()) {
            operands.right = weights_ + (block.depth.start * product_.columns + column.start);
            operands.rightStride = product_.columns;
            operands.rightWidth = column.size;
        } else if (hasOpenRows(plan_.op)) {
            operands.rightStride = vectors_.lanes;
            operands.stripCells = plan_.stripCells();
            operands.right =
                weights_ + (column.start / vectors_.lanes * plan_.stripCells() + block.depth.start * vectors_.lanes);
        } else {
            const Int blockStart = block.depth.start * (product_.taps * plan_.wholeVectors(product_.columns));
            operands.right = weights_ + (blockStart + column.start * (product_.taps * block.depth.size));
        }
        return operands;
    }

    std::vector<Ptr> leftRows(const Block& block, const Tile& row) const {
        if (packsLeft()) {
            const Ptr first = job_.scratch + (row.start - firstPackedRow_) * scratch_.leftRowStride;
            return evenRows(first, row.size, scratch_.leftRowStride);
        }
        return evenRows(input_ + (row.start * job_.inputPitch + block.depth.start), row.size, job_.inputPitch);
    }

    std::optional<PrefetchStream> prefetchFor(const Block& block, const Tile& row, const TileOperands& operands) const {
        if (schedule_.prefetch == Prefetch::None) {
            return std::nullopt;
        }
        if (schedule_.prefetch == Prefetch::Ahead) {
            return prefetchAhead(operands);
        }
        const std::int64_t steps = product_.taps * block.depth.size;
        const std::int64_t columns =
            schedule_.tileOrder == Order::Rows ? plan_.columns.blockExtent() : operands.rightWidth;
        const std::int64_t toNext =
            operands.stripCells > 0 ? divideUp(columns, vectors_.lanes) * operands.stripCells : columns * steps;
        return prefetchShare(operands, operands.right + toNext, steps, row.index - block.rowTiles.begin,
                             plan_.rows.blockTiles);
    }

    Values accumulate(const Block& block, const Tile& row, TileOperands operands, const Values& sums) const {
        if (windows_) {
            return windows_->accumulate(row, block.depth.start, operands, sums);
        }
        operands.left = leftRows(block, row);
        return accumulateTile(job_, operands, schedule_.unroll, sums);
    }

    void emitTile(const Block& block, const Tile& row, const Tile& column) {
        const std::int64_t width = plan_.wholeVectors(column.size);
        TileOperands operands = schedule_.packB ? TileOperands{.right = copiedPanelOf(block, column),
                                                               .rightStride = width,
                                                               .rightWidth = width,
                                                               .depth = block.depth.size}
                                                : storedRight(block, column);
        operands.prefetch = prefetchFor(block, row, operands);
        const OutputTile output(job_, row.movedBy(firstRow_), column.movedBy(firstChannel_));
        output.prefetch();
        if (sumsWords_) {
            const Values first =
                firstIntegerSums(job_, row, firstChannel_ + column.start, column.size, rowSumOf(block, row));
            output.finishIntegers(accumulate(block, row, operands, first), ElementType::I32, row.start);
            return;
        }

        const bool onePass = plan_.depth.count() == 1;
        Values sums = output.start(onePass);
        if (operands.micro.scalesWeights()) {
            operands.left = leftRows(block, row);
            sums = accumulateScaled(job_, {operands, block.depth.start, column.start}, sums);
        } else {
            sums = accumulate(block, row, operands, sums);
        }
        // Earlier sums are added last, not loaded first, so that the wait for them overlaps the arithmetic.
        sums = code_.when(code_.less(0, block.depth.index), sums,
                          [&](const Values& partial) { return output.addStored(partial); });
        const auto finish = [&] {
            const Outline::Block named(job_.outline, !onePass, concat("if depth_block == ", plan_.depth.count() - 1));
            output.finish(onePass ? sums : output.addBias(sums));
        };
        const auto keep = [&] {
            const Outline::Block named(job_.outline, plan_.op.epilogue != Epilogue{}, "else");
            output.store(sums);
        };
        if (plan_.op.epilogue == Epilogue{}) {
            keep();
        } else {
            code_.when(code_.equal(block.depth.index, plan_.depth.count() - 1), finish, keep);
        }
    }

    void emitTiles(const Block& block) {
        job_.forEachTile(schedule_.tileOrder, plan_.rows.tiles, block.rowTiles, block.columnTiles,
                         [&](const Tile& row, const Tile& column) { emitTile(block, row, column); });
    }

    const Job& job_;
    Code& code_;
    const Vectors& vectors_;
    const Plan& plan_;
    const Product& product_;
    const Schedule& schedule_;
    const ScratchLayout scratch_;
    /// Elements of X in one group of a row or a pixel.
    const std::int64_t channels_ = plainProductOf(plan_.op).depth;
    const bool sumsWords_ = plan_.micro.sumsWords();
    const Int firstChannel_;
    const Int firstRow_;
    Ptr input_;
    Ptr weights_;
    /// Unless the product is linear.
    std::optional<Windows> windows_;
    // What the copies in the scratch start with, set as each is made.
    Int firstPackedRow_ = 0;
    Int firstPackedColumn_ = 0;
};

void emitDirect(const Job& job) {
    const std::int64_t groups = job.plan.product.groups;
    job.forEachBatch([&](const Int& index) {
        const Int batch = index / groups;
        DirectProduct(job, batch, index % groups).emit();
    });
}

} // namespace

const Emitter directEmitter = {emitDirect, packPanels};

} // namespace tw
