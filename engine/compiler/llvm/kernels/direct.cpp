// Matmul, dense and direct convolution: cache blocks around register tiles.
//
// A convolution's rows are output pixels. Each tile works out where its pixels' windows start, and every tap is then a
// fixed distance from there, so no im2col copy is made.
#include "engine/base/text.h"
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/epilogue.h"
#include "engine/compiler/llvm/kernels/input_words.h"
#include "engine/compiler/llvm/kernels/scale_blocks.h"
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
          firstOutput_(batch * (product_.rows * plan_.outputChannels()) + firstChannel_) {
        const std::int64_t pixels = product_.linear ? product_.rows : plan_.conv().h.size * plan_.conv().w.size;
        input_ = job.input + (batch * (pixels * inputStride_) + group * channels_);
        weights_ = job.weights + (plan_.hasConstantWeights()
                                      ? group * (product_.taps * product_.depth * plan_.wholeVectors(product_.columns))
                                      : batch * (product_.depth * product_.columns));
    }

    void emit() {
        const auto forEachDepthBlock = [&](const std::function<void(Tile)>& body) {
            const auto named = job_.outline.loop("depth_block", plan_.depth.count(), sizesText(plan_.depth) + " deep");
            forEachTile(code_, plan_.depth, {0, plan_.depth.count()}, body);
        };
        if (schedule_.blockOrder == Order::Rows) {
            job_.forEachRowBlock([&](const Range& rows) {
                stageInput(rows);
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
    /// Copies the input lines under the block's pixels, with their padding.
    void stageInput(const Range& rowTiles) {
        if (!plan_.stagesLines()) {
            return;
        }
        const ConvAxis& h = plan_.conv().h;
        const ConvAxis& w = plan_.conv().w;
        const std::int64_t words = product_.depth;
        const InputWords input(job_);
        job_.outline.line("copy padded input lines to scratch");
        const Range pixels = elementsOf(plan_.rows.tiles, rowTiles);
        firstStagedLine_ = pixels.begin / w.outputs() * h.stride;
        code_.loop(firstStagedLine_, (pixels.end - 1) / w.outputs() * h.stride + h.reach(), 1, [&](const Int& line) {
            const Ptr to = job_.scratch + (line - firstStagedLine_) * scratch_.leftRowStride;
            const Int y = line - h.padBefore;
            const auto copyLine = [&] {
                const Ptr from = input_ + y * (w.size * inputStride_);
                const Ptr inside = to + w.padBefore * words;
                input.pad(to, w.padBefore * words);
                if (inputStride_ == words * plan_.micro.termsPerStep() && product_.groups == 1) {
                    input.copy(from, inside, w.size * channels_);
                } else {
                    code_.loop(0, w.size, 1, [&](const Int& x) {
                        const Ptr pixel = from + x * inputStride_;
                        input.copy(pixel, inside + x * words, channels_);
                    });
                }
                input.pad(inside + w.size * words, w.padAfter * words);
            };
            code_.when(code_.within(y, h.size), copyLine, [&] { input.pad(to, scratch_.leftRowStride); });
        });
    }

    bool packsLeft() const { return schedule_.packA || (sumsWords_ && product_.linear); }

    void packLeft(const Block& block) {
        if (!packsLeft()) {
            return;
        }
        const Range rows = job_.rowsOf(block.rowTiles);
        job_.outline.line(concat("copy the block of ", job_.leftName(), " to scratch"));
        firstPackedRow_ = rows.begin;
        code_.loop(rows.begin, rows.end, 1, [&](const Int& row) {
            const Ptr from = input_ + (row * inputStride_ + block.depth.start);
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
            TileOperands operands = columnOfOnes(job_);
            operands.left = leftRows(block, row);
            const Values zeros(row.size, vectors_.of(ElementType::I32).zero());
            storeRowSums(job_, row, accumulate(row, operands, zeros), rowSumOf(block, row));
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

    /// Words between neighbouring pixels, and between lines, of what the windows are read from.
    std::int64_t pixelStride() const { return plan_.stagesLines() ? product_.depth : inputStride_; }
    std::int64_t lineStride() const { return plan_.conv().w.padded() * pixelStride(); }

    std::vector<Ptr> leftRows(const Block& block, const Tile& row) const {
        if (packsLeft()) {
            const Ptr first = job_.scratch + (row.start - firstPackedRow_) * scratch_.leftRowStride;
            return evenRows(first, row.size, scratch_.leftRowStride);
        }
        if (product_.linear) {
            const std::int64_t stride = inputStride_;
            return evenRows(input_ + (row.start * stride + block.depth.start), row.size, stride);
        }
        const ConvAxis& h = plan_.conv().h;
        const ConvAxis& w = plan_.conv().w;
        const Ptr origin =
            (plan_.stagesLines() ? job_.scratch : input_) + (block.depth.start - firstStagedLine_ * lineStride());
        const std::int64_t step = w.stride * pixelStride();
        const std::int64_t wrap = h.stride * lineStride() - w.outputs() * step;
        const auto windowOf = [&](const Int& pixel) { return origin + (pixel * step + pixel / w.outputs() * wrap); };
        if (w.outputs() % row.size == 0 && row.firstStart % row.size == 0) {
            return evenRows(windowOf(row.start), row.size, step); // no such tile crosses the end of a line
        }
        std::vector<Ptr> rows;
        rows.reserve(static_cast<std::size_t>(row.size));
        for (std::int64_t pixel = 0; pixel < row.size; ++pixel) {
            rows.push_back(windowOf(row.start + pixel));
        }
        return rows;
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

    /// The lines of the window that reach the image for at least one of the tile's pixels. The rest is padding.
    Range linesInImage(const Tile& row) const {
        const ConvAxis& h = plan_.conv().h;
        // Where X's zero is not subtracted beforehand, the padding has terms too.
        if (h.padded() == h.size || plan_.micro.instruction > MicroKernel::Pairs) {
            return {0, h.kernel};
        }
        const std::int64_t width = plan_.conv().w.outputs();
        const auto linesBefore = [&](std::int64_t edge, const Int& pixel) {
            return (max(edge - pixel / width * h.stride, 0) + (h.dilation - 1)) / h.dilation;
        };
        return {linesBefore(h.padBefore, row.start + (row.size - 1)),
                min(linesBefore(h.padBefore + h.size, row.start), h.kernel)};
    }

    Values accumulateWindow(const Tile& row, const TileOperands& first, const Values& initial) const {
        const ConvAxis& h = plan_.conv().h;
        const ConvAxis& w = plan_.conv().w;
        // Where a line of the window is one stretch of memory, it is one loop. This is what makes 3 channels fast.
        const bool wholeLines = w.dilation == 1 && first.depth == pixelStride();
        const Range lines = linesInImage(row);
        const auto namedY = job_.outline.loop("window_y", h.kernel, wholeLines && w.kernel > 1 ? "k spans a line" : "");
        const auto namedX = job_.outline.loop("window_x", wholeLines ? 1 : w.kernel);
        return code_.loop(lines.begin, lines.end, 1, initial, [&](const Int& y, const Values& beforeLine) {
            return code_.loop(0, wholeLines ? 1 : w.kernel, 1, beforeLine, [&](const Int& x, const Values& sums) {
                TileOperands operands = advanced(first, (y * w.kernel + x) * first.depth);
                operands.depth *= wholeLines ? w.kernel : 1;
                operands.leftOffset = y * (h.dilation * lineStride()) + x * (w.dilation * pixelStride());
                return accumulateTile(job_, operands, schedule_.unroll, sums);
            });
        });
    }

    Values accumulate(const Tile& row, const TileOperands& operands, const Values& sums) const {
        return product_.linear ? accumulateTile(job_, operands, schedule_.unroll, sums)
                               : accumulateWindow(row, operands, sums);
    }

    void emitTile(const Block& block, const Tile& row, const Tile& column) {
        const std::int64_t width = plan_.wholeVectors(column.size);
        TileOperands operands = schedule_.packB ? TileOperands{.right = copiedPanelOf(block, column),
                                                               .rightStride = width,
                                                               .rightWidth = width,
                                                               .depth = block.depth.size}
                                                : storedRight(block, column);
        operands.left = leftRows(block, row);
        operands.prefetch = prefetchFor(block, row, operands);
        const OutputTile output(job_, firstOutput_ + row.start * plan_.outputChannels() + column.start,
                                firstChannel_ + column.start, row.size, column.size);
        output.prefetch();
        if (sumsWords_) {
            const Values first =
                firstIntegerSums(job_, row, firstChannel_ + column.start, column.size, rowSumOf(block, row));
            output.store(output.finishIntegers(accumulate(row, operands, first), ElementType::I32, row.start));
            return;
        }

        const bool onePass = plan_.depth.count() == 1;
        Values sums = output.start(onePass);
        sums = operands.micro.scalesWeights()
                   ? accumulateScaled(job_, {operands, block.depth.start, column.start}, sums)
                   : accumulate(row, operands, sums);
        // Earlier sums are added last, not loaded first, so that the wait for them overlaps the arithmetic.
        sums = code_.when(code_.less(0, block.depth.index), sums,
                          [&](const Values& partial) { return output.addStored(partial); });
        if (plan_.op.epilogue != Epilogue{}) {
            sums = code_.when(code_.equal(block.depth.index, plan_.depth.count() - 1), sums, [&](const Values& whole) {
                const Outline::Block named(job_.outline, !onePass,
                                           concat("if depth_block == ", plan_.depth.count() - 1));
                return output.finish(onePass ? whole : output.addBias(whole));
            });
        }
        output.store(sums);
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
    /// Elements of X in one group of a row or a pixel, and in all groups.
    const std::int64_t channels_ = plainProductOf(plan_.op).depth, inputStride_ = product_.groups * channels_;
    const bool sumsWords_ = plan_.micro.termsPerStep() > 1;
    const Int firstChannel_;
    const Int firstOutput_;
    Ptr input_;
    Ptr weights_;
    // What the copies in the scratch start with, set as each is made.
    Int firstStagedLine_ = 0;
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
