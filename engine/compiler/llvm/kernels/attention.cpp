// Attention. Vectors run along the queries, so the softmax needs nothing across lanes, and only Q is copied.
//
// A block of queries meets the keys one block at a time, which stays in the cache for all its tiles. Each block of keys
// is weighed against the largest score so far, and what the earlier ones gave is scaled down when that grows.
#include "engine/compiler/families/attention.h"
#include "engine/base/text.h"
#include "engine/compiler/families/kernel_sizes.h"
#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/kernels/emitters.h"
#include "engine/compiler/llvm/kernels/register_tile.h"
#include "engine/compiler/llvm/vector_math.h"

#include <limits>

namespace tw {
namespace {

/// One head of one of the call's tensors.
struct HeadRows {
    Ptr first;
    Int stride = 0;

    Ptr row(const Int& index) const { return first + index * stride; }
    HeadRows from(const Int& index) const { return {row(index), stride}; }
};

/// `strides` is the AttentionSize of the tensor's first stride.
HeadRows headOf(const Job& job, const Ptr& tensor, std::int64_t strides, const Int& sample, const Int& head) {
    const Int offset = sample * job.size(strides);
    return {tensor + (offset + head * job.size(strides + 1)), job.size(strides + 2)};
}

Ptr inputOf(const Job& job, std::int64_t position) {
    return job.code.pointerEntry(job.arguments[Inputs], position);
}

/// So many keys from the first on, with their values.
struct KeyBlock {
    Int first, count;
    HeadRows keys, values;
};

/// Fetches one row of the block, if it has that many.
void prefetchRow(const Job& job, const KeyBlock& block, const Int& row) {
    const auto& op = std::get<Attention>(job.plan.op.shape);
    const auto fetch = [&](const Ptr& first, std::int64_t floats) {
        for (std::int64_t at = 0; at < floats; at += floatsPerCacheLine) {
            job.vectors.prefetch(first + at, Vectors::Cache::Second);
        }
    };
    const auto fetchBoth = [&] {
        fetch(block.keys.row(row), op.depth);
        fetch(block.values.row(row), op.valueDepth);
    };
    job.code.when(job.code.less(row, block.count), fetchBoth, [] {});
}

KeyBlock copiedToScratch(const Job& job, const KeyBlock& block) {
    const auto& op = std::get<Attention>(job.plan.op.shape);
    const std::int64_t stride = job.plan.scratch().leftRowStride;
    const KeyBlock copy{
        block.first, block.count, {job.scratch, stride}, {job.scratch + job.plan.wholeVectors(op.depth), stride}};
    job.outline.line("copy the block of K and V to scratch");
    job.code.loop(0, block.count, 1, [&](const Int& key) {
        job.vectors.copy(block.keys.row(key), copy.keys.row(key), op.depth);
        job.vectors.copy(block.values.row(key), copy.values.row(key), op.valueDepth);
    });
    return copy;
}

class QueryTile {
public:
    /// `slot` is its position in its block.
    QueryTile(const Job& job, const Int& sample, const Int& head, const Int& firstQuery, const Int& slot)
        : job_(job), code_(job.code), v_(job.vectors), lanes_(v_.lanes), op_(std::get<Attention>(job.plan.op.shape)),
          width_(job.plan.tileVectors() * lanes_), count_(min(job.size(QueryCount) - firstQuery, width_)), slot_(slot),
          packedQueries_(job.scratch + job.plan.scratch().right + slot * floatsOfQueryTile(job.plan)),
          maxima_(packedQueries_ + op_.depth * width_), sums_(maxima_ + width_),
          scores_(job.scratch + job.plan.scratch().products), factors_(job.scratch + job.plan.scratch().other) {
        queries_ = headOf(job, inputOf(job, 0), QueryStrides, sample, head).from(firstQuery);
        output_ = headOf(job, job.output, OutputStrides, sample, head).from(firstQuery);
        for (std::int64_t mask = 0; mask < static_cast<std::int64_t>(op_.mask); ++mask) {
            const Ptr tensor = inputOf(job, 3 + mask);
            masks_.push_back(headOf(job, tensor + firstQuery * job.size(MaskStrides + 3), MaskStrides, sample, head));
        }
    }

    void start() const {
        packQueries();
        job_.outline.line("output = 0; maximum = lowest; sum = 0");
        code_.loop(0, count_, 1, [&](const Int& query) { v_.clear(output_.row(query), op_.valueDepth); });
        v_.clear(sums_, width_);
        // Not minus infinity, whose difference from a masked score would be NaN.
        storeRows(Values(static_cast<std::size_t>(width_ / lanes_), v_.constant(std::numeric_limits<float>::lowest())),
                  maxima_);
    }

    void addKeys(const KeyBlock& block, const KeyBlock& next) const {
        computeScores(block.keys, block.count, next);
        applyMask(block.first, block.count);
        exponentiate(block.count);
        addValues(block.values, block.count);
    }

    /// If every score is minus infinity the sum is 0, and so the output is NaN, as a softmax would have it.
    void normalise() const {
        job_.outline.line("output /= sum");
        code_.loop(0, count_, 1, [&](const Int& query) {
            Value sum = v_.broadcast(sums_ + query);
            Value inverse = emitOperation(v_, network::Operation::Divide, {v_.constant(1), sum});
            const Ptr output = output_.row(query);
            v_.forEach(op_.valueDepth, [&](const Int& at, std::int64_t count) {
                Value share = v_.multiply(v_.load(output + at, count), inverse);
                v_.store(op_.zeroesNan ? v_.ifLess(v_.zero(), sum, share, v_.zero()) : share, output + at, count);
            });
        });
    }

private:
    /// Lanes beyond the last query repeat it.
    void packQueries() const {
        job_.outline.line("copy scale * Q, transposed, to scratch");
        code_.loop(0, width_, lanes_, [&](const Int& firstLane) {
            v_.forEach(op_.depth, [&](const Int& at, std::int64_t count) {
                Values rows;
                for (std::int64_t lane = 0; lane < lanes_; ++lane) {
                    const Ptr row = queries_.row(min(firstLane + lane, count_ - 1));
                    rows.push_back(v_.multiply(v_.load(row + at, count), v_.constant(op_.scale)));
                }
                const Values columns = v_.transposed(rows);
                const Ptr to = packedQueries_ + (at * width_ + firstLane);
                for (std::int64_t column = 0; column < count; ++column) {
                    v_.store(columns[column], to + column * width_);
                }
            });
        });
    }

    /// Rows beyond the last key repeat it, and their scores are never read.
    void computeScores(const HeadRows& keys, const Int& count, const KeyBlock& next) const {
        const std::int64_t height = job_.plan.rows.tiles.largest();
        const auto named = job_.outline.loop("key_tile", job_.plan.rows.blockTiles, concat(height, " keys"));
        code_.loop(0, count, height, [&](const Int& key) {
            if (job_.plan.schedule.prefetch != Prefetch::None) {
                job_.outline.line("prefetch a row of the next block of K and V");
                prefetchRow(job_, next, slot_ * job_.plan.rows.blockTiles + key / height);
            }
            TileOperands operands{
                .right = packedQueries_, .rightStride = width_, .rightWidth = width_, .depth = op_.depth};
            for (std::int64_t row = 0; row < height; ++row) {
                operands.left.push_back(keys.row(min(key + row, count - 1)));
            }
            job_.outline.line("sums[", concat(height, " x ", width_, "] = 0"));
            const Values sums = accumulateTile(job_, operands, job_.plan.schedule.unroll,
                                               Values(static_cast<std::size_t>(height * width_ / lanes_), v_.zero()));
            job_.outline.line("scores = sums");
            storeRows(sums, scores_ + key * width_);
        });
    }

    void applyMask(const Int& first, const Int& count) const {
        if (masks_.empty()) {
            return;
        }
        job_.outline.line(op_.mask == Mask::Add ? "scores += M" : "scores = (keep ? scores : 0) + M");
        using Load = std::function<Value(const Ptr& row, std::int64_t at)>;
        const auto applyWith = [&](const Load& load) {
            code_.loop(0, count, 1, [&](const Int& key) {
                const Ptr scores = scores_ + key * width_;
                const std::vector<Ptr> rows =
                    transformed(masks_, [&](const HeadRows& mask) { return mask.row(first + key); });
                for (std::int64_t at = 0; at < width_; at += lanes_) {
                    Value score = v_.load(scores + at);
                    score = rows.size() > 1 ? v_.ifLess(v_.zero(), load(rows[1], at), score, v_.zero()) : score;
                    v_.store(v_.add(score, load(rows[0], at)), scores + at);
                }
            });
        };
        const Load sameForAll = [&](const Ptr& row, std::int64_t /*at*/) { return v_.broadcast(row); };
        const Load whole = [&](const Ptr& row, std::int64_t at) { return v_.load(row + at); };
        const Load laneByLane = [&](const Ptr& row, std::int64_t at) {
            Value vector = v_.zero();
            for (std::int64_t lane = 0; lane < lanes_; ++lane) {
                vector = v_.withLane(vector, lane, v_.loadScalar(row + min(at + lane, count_ - 1)));
            }
            return vector;
        };
        code_.when(
            code_.equal(job_.size(MaskStrides + 3) * (count_ - 1), 0), [&] { applyWith(sameForAll); },
            [&] {
                code_.when(code_.equal(count_, width_), [&] { applyWith(whole); }, [&] { applyWith(laneByLane); });
            });
    }

    Values loadRows(const Ptr& first, std::int64_t rows = 1) const {
        Values vectors;
        for (std::int64_t at = 0; at < rows * width_; at += lanes_) {
            vectors.push_back(v_.load(first + at));
        }
        return vectors;
    }

    void storeRows(const Values& vectors, const Ptr& first) const {
        for (std::int64_t index = 0; index < std::ssize(vectors); ++index) {
            v_.store(vectors[index], first + index * lanes_);
        }
    }

    /// Combines each of the row's vectors with those at its place in the other rows.
    static Values folded(Values row, const Values& rows, const std::function<Value(Value, Value)>& combine) {
        for (std::size_t index = 0; index < rows.size(); ++index) {
            row[index % row.size()] = combine(row[index % row.size()], rows[index]);
        }
        return row;
    }

    /// Stores exp(scores - maxima) for so many rows, and returns that.
    Values weigh(const Ptr& scores, std::int64_t rows, const Ptr& maxima, const Ptr& to) const {
        const auto read = [&](const graph::View& view, std::size_t index) {
            const auto at = static_cast<std::int64_t>(index) * lanes_;
            return v_.load(view.buffer == 0 ? scores + at : maxima + at % width_);
        };
        const network::Formula below = network::Formula(graph::View{0}) - graph::View{1};
        Values powers = emitInStep(v_, exponential(below), static_cast<std::size_t>(rows * width_ / lanes_), read);
        storeRows(powers, to);
        return powers;
    }

    /// A NaN may be lost from the maximum, but it reaches the sum.
    void exponentiate(const Int& count) const {
        job_.outline.line("maximum = max(maximum, scores); factor = exp(old maximum - maximum)");
        job_.outline.line("scores = exp(scores - maximum); sum = factor * sum + scores");
        // Both loops may go on for a few rows after the last, which must count for nothing.
        const std::int64_t rows = std::max<std::int64_t>(1, (spareScoreRows + 1) * lanes_ / width_);
        v_.fill(scores_ + count * width_, (rows - 1) * width_, v_.constant(-std::numeric_limits<float>::infinity()));
        const Values before = loadRows(maxima_);
        storeRows(before, factors_);
        const Values maxima = code_.loop(0, count, rows, before, [&](const Int& key, const Values& sofar) {
            return folded(sofar, loadRows(scores_ + key * width_, rows),
                          [&](Value largest, Value score) { return v_.ifLess(largest, score, score, largest); });
        });
        storeRows(maxima, maxima_);
        const Values factors = weigh(factors_, 1, maxima_, factors_);
        const auto add = [&](Value sum, Value power) { return v_.add(sum, power); };
        const Values added =
            code_.loop(0, count, rows, Values(maxima.size(), v_.zero()), [&](const Int& key, const Values& sofar) {
                const Ptr scores = scores_ + key * width_;
                return folded(sofar, weigh(scores, rows, maxima_, scores), add);
            });
        const Values earlier =
            folded(loadRows(sums_), factors, [&](Value sum, Value factor) { return v_.multiply(sum, factor); });
        storeRows(folded(earlier, added, add), sums_);
    }

    /// Here the vectors run along the output's rows.
    void addValues(const HeadRows& values, const Int& count) const {
        job_.outline.line("output = factor * output + scores * V");
        const auto addRows = [&](const Tile& row, std::int64_t vectors) {
            const Tiling columns = Tiling::balanced(op_.valueDepth, vectors, lanes_);
            forEachTile(code_, columns, {0, columns.count()},
                        [&](const Tile& column) { addValueTile(values, count, row, column); });
        };
        const Tiling rows = Tiling::balanced(width_, 6);
        Int wholeTiles = 0;
        for (std::int64_t tile = 1; tile <= rows.count(); ++tile) {
            wholeTiles = code_.select(code_.less(count_, elementsOf(rows, {0, tile}).end), wholeTiles, tile);
        }
        forEachTile(code_, rows, {0, wholeTiles},
                    [&](const Tile& row) { addRows(row, job_.plan.target.vectorRegisters() / 8); });
        code_.loop(elementsOf(rows, {0, wholeTiles}).end, count_, 1,
                   [&](const Int& query) { addRows({0, query, 1}, 8); });
    }

    void addValueTile(const HeadRows& block, const Int& count, const Tile& row, const Tile& column) const {
        const std::int64_t vectors = divideUp(column.size, lanes_);
        const Ptr firstShares = scores_ + row.start;
        const HeadRows values{block.first + column.start, block.stride};
        const Values zeros(static_cast<std::size_t>(row.size * vectors), v_.zero());
        const auto addRange = [&](const Int& begin, const Int& end, std::int64_t unroll, const Values& before) {
            return code_.loop(begin, end, unroll, before, [&](const Int& key, Values sofar) {
                const Ptr shares = firstShares + key * width_;
                Ptr value = values.row(key);
                for (std::int64_t step = 0; step < unroll; ++step, value = value + values.stride) {
                    addOuterProduct(
                        v_, row.size,
                        [&](std::int64_t query) { return v_.broadcast(shares + (step * width_ + query)); },
                        [&](std::int64_t at) { return v_.load(value + at * lanes_, column.size - at * lanes_); },
                        sofar);
                }
                return sofar;
            });
        };
        const std::int64_t unroll = job_.plan.schedule.unroll;
        const Int unrolled = count / unroll * unroll;
        const Values sums = addRange(unrolled, count, 1, addRange(0, unrolled, unroll, zeros));
        for (std::int64_t query = 0; query < row.size; ++query) {
            const Ptr output = output_.row(row.start + query) + column.start;
            Value factor = v_.broadcast(factors_ + (row.start + query));
            for (std::int64_t at = 0; at < vectors; ++at) {
                const std::int64_t left = column.size - at * lanes_;
                Value earlier = v_.load(output + at * lanes_, left);
                v_.store(v_.multiplyAdd(earlier, factor, sums[query * vectors + at]), output + at * lanes_, left);
            }
        }
    }

    const Job& job_;
    Code& code_;
    const Vectors& v_;
    const std::int64_t lanes_;
    const Attention& op_;
    /// The queries that a tile has room for, and those that this one has.
    const std::int64_t width_;
    const Int count_, slot_;
    /// In the scratch, each in rows of `width_`.
    const Ptr packedQueries_, maxima_, sums_, scores_, factors_;
    HeadRows queries_, output_;
    /// M, and then `keep`, with a row for each key.
    std::vector<HeadRows> masks_;
};

void emitQueryBlock(const Job& job, const Int& sample, const Int& head, const Range& tiles) {
    const Plan& plan = job.plan;
    const std::int64_t width = plan.tileVectors() * job.vectors.lanes;
    const auto forEachQueryTile = [&](const std::function<void(const QueryTile&)>& body) {
        const auto named = job.outline.loop("query_tile", plan.columns.blockTiles, concat(width, " queries"));
        job.code.loop(tiles.begin, tiles.end, 1,
                      [&](const Int& tile) { body(QueryTile(job, sample, head, tile * width, tile - tiles.begin)); });
    };
    forEachQueryTile(&QueryTile::start);
    const Int keys = job.size(KeyCount);
    const HeadRows allKeys = headOf(job, inputOf(job, 1), KeyStrides, sample, head);
    const HeadRows allValues = headOf(job, inputOf(job, 2), ValueStrides, sample, head);
    {
        const std::int64_t blockKeys = plan.rows.blockExtent();
        const auto named = job.outline.loop("key_block", plan.rows.blocksPerPart(), concat(blockKeys, " keys"));
        job.code.loop(0, keys, blockKeys, [&](const Int& first) {
            const auto blockFrom = [&](const Int& key) {
                return KeyBlock{key, min(keys - key, blockKeys), allKeys.from(key), allValues.from(key)};
            };
            const KeyBlock block = plan.schedule.packB ? copiedToScratch(job, blockFrom(first)) : blockFrom(first);
            // After the last, the next block of queries starts over.
            const KeyBlock next =
                blockFrom(job.code.select(job.code.less(first + blockKeys, keys), first + blockKeys, 0));
            forEachQueryTile([&](const QueryTile& tile) { tile.addKeys(block, next); });
        });
    }
    job.code.when(job.code.less(0, keys), [&] { forEachQueryTile(&QueryTile::normalise); }, [] {});
}

void emitAttention(const Job& job) {
    const Plan& plan = job.plan;
    const std::int64_t width = plan.tileVectors() * job.vectors.lanes;
    const Int heads = job.size(HeadCount);
    const Int tiles = (job.size(QueryCount) + (width - 1)) / width;
    const Range share = partOf(job.size(SampleCount) * heads * tiles, plan.jobs(), job.index);
    const auto namedHeads = job.outline.loop("head", divideUp(plan.product.batches, plan.jobs()));
    const auto namedBlocks = job.outline.loop("query_block", plan.columns.blocksPerPart());
    const Int divisor = max(tiles, 1);
    job.code.loop(share.begin / divisor, (share.end + (divisor - 1)) / divisor, 1, [&](const Int& head) {
        const Int sample = head / heads;
        const Int end = min(share.end - head * tiles, tiles);
        job.code.loop(max(share.begin - head * tiles, 0), end, plan.columns.blockTiles, [&](const Int& first) {
            emitQueryBlock(job, sample, head - sample * heads, {first, min(first + plan.columns.blockTiles, end)});
        });
    });
}

} // namespace

const Emitter attentionEmitter = {emitAttention, nullptr};

} // namespace tw
