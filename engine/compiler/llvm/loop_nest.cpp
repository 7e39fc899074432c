#include "engine/compiler/llvm/loop_nest.h"

#include "engine/base/text.h"
#include "engine/compiler/families/tiling.h"
#include "engine/compiler/llvm/vector_math.h"

#include <algorithm>
#include <limits>
#include <map>

namespace tw {
namespace {

using network::Access;
using network::Loop;
using network::Operation;
using network::Reduction;

/// A point in the nest, as the value of each of the plan's cursors.
using Position = std::vector<Int>;

Position movedAlong(Position position, const Loop& loop, const Int& iterations) {
    for (std::size_t cursor = 0; cursor < position.size(); ++cursor) {
        position[cursor] = position[cursor] + iterations * loop.strides[cursor];
    }
    return position;
}

Value constantTable(Code& code, const network::Integers& entries) {
    Values elements = transformed(entries, [&](std::int64_t entry) { return Int(entry).in(code); });
    Value contents = LLVMConstArray2(code.indexType(), elements.data(), elements.size());
    Value table = LLVMAddGlobal(LLVMGetGlobalParent(code.function()), LLVMTypeOf(contents), "offsets");
    LLVMSetInitializer(table, contents);
    LLVMSetGlobalConstant(table, 1);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    return table;
}

struct ReductionRule {
    Operation operation = Operation::Add;
    float identity = 0;
};

ReductionRule ruleOf(Reduction reduction) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    switch (reduction) {
    case Reduction::Product:
        return {Operation::Multiply, 1};
    case Reduction::Maximum:
        return {Operation::Maximum, -infinity};
    case Reduction::Minimum:
        return {Operation::Minimum, infinity};
    default:
        return {};
    }
}

class NestEmitter {
public:
    NestEmitter(Code& code, const Vectors& vectors, const network::LoopNest& nest, const network::LoopPlan& plan,
                const AddressOf& addressOf, const Int& job)
        : code_(code), vectors_(vectors), lanes_(vectors.lanes), nest_(nest), rule_(ruleOf(nest.reduction)),
          plan_(plan), along_(plan.loops[plan.vectorLoop]), job_(job) {
        for (const Access& access : plan.accesses) {
            Source& source = sources_.emplace(access.view, Source{access, addressOf(*access.view)}).first->second;
            for (const network::Lookup& lookup : access.view->lookups) {
                source.tables.push_back(constantTable(code, lookup.offsets));
            }
        }
    }

    void emit() { emitKept(0, Position(along_.strides.size(), 0), {}); }

private:
    struct Source {
        Access access;
        Ptr first;
        Values tables;
    };

    /// How much of the vector loop, and of the transposed one, a body covers.
    struct Patch {
        std::int64_t length = 1, rows = 1;
    };

    Ptr addressAt(const network::View& view, const Position& position) const {
        const Source& source = sources_.at(&view);
        std::size_t cursor = source.access.cursor;
        Ptr address = source.first + position[cursor];
        for (Value table : source.tables) {
            address = address + code_.indexEntry(table, position[++cursor]);
        }
        return address;
    }

    Value load(const network::View& view, const Position& position, std::int64_t count) const {
        const Access& access = sources_.at(&view).access;
        if (count == 1 || access.hasStride(along_, 0)) {
            return vectors_.broadcast(addressAt(view, position));
        }
        if (access.hasStride(along_, 1)) {
            return vectors_.load(addressAt(view, position), count);
        }
        Value vector = vectors_.zero();
        for (std::int64_t lane = 0; lane < count; ++lane) {
            const Ptr address = addressAt(view, movedAlong(position, along_, lane));
            vector = vectors_.withLane(vector, lane, vectors_.loadScalar(address));
        }
        return vector;
    }

    void store(Value vector, const Position& position, std::int64_t count) const {
        const Ptr first = addressAt(nest_.target, position);
        const std::int64_t stride = along_.strides.front();
        if (stride == 1) {
            vectors_.store(vector, first, count);
            return;
        }
        for (std::int64_t lane = 0; lane < count; ++lane) {
            vectors_.storeScalar(LLVMBuildExtractElement(code_.builder(), vector, code_.int32(lane), ""),
                                 first + lane * stride);
        }
    }

    Value evaluate(const network::Formula& formula, const Position& position, std::int64_t count,
                   Value total = nullptr) const {
        return emitFormula(
            code_, vectors_, formula, [&](const network::View& view) { return load(view, position, count); }, total);
    }

    /// Calls the body for each vector of a stretch of the vector loop.
    void forEachVector(const Position& position, std::int64_t length,
                       const std::function<void(std::size_t, const Position&, std::int64_t count)>& body) const {
        for (std::int64_t at = 0; at < length; at += lanes_) {
            body(static_cast<std::size_t>(at / lanes_), movedAlong(position, along_, at),
                 std::min(lanes_, length - at));
        }
    }

    void emitKept(std::size_t level, const Position& position, Patch patch) {
        if (level == plan_.keptLoops) {
            plan_.transposedLoop ? emitTransposed(position, patch) : emitOutputs(position, patch.length);
            return;
        }
        const Loop& loop = plan_.loops[level];
        const auto emitPass = [&](const Int& pass, std::int64_t iterations) {
            patch.length = level == plan_.vectorLoop ? iterations : patch.length;
            patch.rows = level == plan_.transposedLoop ? iterations : patch.rows;
            emitKept(level + 1, movedAlong(position, loop, pass * loop.step), patch);
        };
        const std::int64_t passes = loop.extent / loop.step;
        const std::int64_t jobs = level == plan_.sharedLoop ? plan_.jobs : 1;
        const Int job = jobs > 1 ? job_ : 0;
        code_.loop(job * passes / jobs, (job + 1) * passes / jobs, 1,
                   [&](const Int& pass) { emitPass(pass, loop.step); });
        if (const std::int64_t rest = loop.extent % loop.step; rest > 0) {
            code_.when(code_.equal(job, jobs - 1), [&] { emitPass(passes, rest); }, [] {});
        }
    }

    void emitOutputs(const Position& position, std::int64_t length) {
        Values totals = emitReduced(plan_.keptLoops, position, length);
        if (along_.reduced) {
            totals = {acrossLanes(totals)};
        }
        forEachVector(position, length, [&](std::size_t index, const Position& at, std::int64_t count) {
            store(evaluate(nest_.result, at, count, finished(totals[index])), at, count);
        });
    }

    /// In the type of the totals.
    Value widened(Value floats) const {
        LLVMTypeRef doubles = LLVMVectorType(LLVMDoubleTypeInContext(code_.context()), static_cast<unsigned>(lanes_));
        return plan_.wideTotals ? LLVMBuildFPExt(code_.builder(), floats, doubles, "") : floats;
    }

    /// What total() stands for.
    Value finished(Value total) const {
        if (nest_.reduction == Reduction::Mean) {
            const auto count = static_cast<double>(graph::elementsOf(nest_.reducedExtents));
            Value counts = vectors_.repeated(LLVMConstReal(LLVMDoubleTypeInContext(code_.context()), count));
            total = LLVMBuildFDiv(code_.builder(), total, counts, "");
        }
        return plan_.wideTotals ? LLVMBuildFPTrunc(code_.builder(), total, LLVMTypeOf(vectors_.zero()), "") : total;
    }

    Value identity() const { return widened(vectors_.constant(rule_.identity)); }

    Value combine(Value a, Value b) const { return emitOperation(code_, vectors_, rule_.operation, {a, b}); }

    Value acrossLanes(const Values& totals) const {
        Value all = identity();
        for (Value total : totals) {
            all = combine(all, total);
        }
        for (std::int64_t half = lanes_ / 2; half >= 1; half /= 2) {
            all = combine(all, vectors_.shuffle(all, all, [&](std::int64_t lane) { return lane ^ half; }));
        }
        return all;
    }

    Values emitTerms(const Position& position, std::int64_t length) const {
        Values terms;
        forEachVector(position, length, [&](std::size_t, const Position& at, std::int64_t count) {
            Value term = widened(evaluate(nest_.term, at, count));
            // Lanes beyond the end must not count where the lanes are reduced too.
            const auto within = [&](std::int64_t lane) { return lane < count ? lane : lanes_ + lane; };
            terms.push_back(along_.reduced && count < lanes_ ? vectors_.shuffle(term, identity(), within) : term);
        });
        return terms;
    }

    /// Reduces over this loop and those inside it. Each has totals of its own, which keeps rounding errors small.
    Values emitReduced(std::size_t level, const Position& position, std::int64_t length) {
        if (level == plan_.loops.size()) {
            return emitTerms(position, length);
        }
        const Loop& loop = plan_.loops[level];
        const auto addPass = [&](const Int& pass, std::int64_t iterations, Values totals) {
            const Values terms = emitReduced(level + 1, movedAlong(position, loop, pass * loop.step),
                                             level == plan_.vectorLoop ? iterations : length);
            for (std::size_t index = 0; index < terms.size(); ++index) {
                totals[index] = totals[index] == identity() ? terms[index] : combine(totals[index], terms[index]);
            }
            return totals;
        };
        const std::int64_t widest = along_.reduced ? std::min(along_.step, along_.extent) : length;
        Values totals(static_cast<std::size_t>(divideUp(widest, lanes_)), identity());
        const std::int64_t passes = loop.extent / loop.step;
        // A pooling window's sides are written out.
        if (passes <= 3 && level + 2 >= plan_.loops.size()) {
            for (std::int64_t pass = 0; pass < passes; ++pass) {
                totals = addPass(pass, loop.step, totals);
            }
        } else {
            totals = code_.loop(0, passes, 1, totals,
                                [&](const Int& pass, const Values& sofar) { return addPass(pass, loop.step, sofar); });
        }
        return loop.extent % loop.step == 0 ? totals : addPass(passes, loop.extent % loop.step, totals);
    }

    void emitTransposed(const Position& position, const Patch& patch) {
        Values rows;
        for (std::int64_t row = 0; row < patch.rows; ++row) {
            const Position at = movedAlong(position, plan_.loops[plan_.transposedLoop.value()], row);
            rows.push_back(evaluate(nest_.result, at, patch.length, evaluate(nest_.term, at, patch.length)));
        }
        const Ptr first = addressAt(nest_.target, position);
        const std::int64_t stride = along_.strides.front();
        if (stride == patch.rows && patch.rows <= 4) {
            storeInterleaved(rows, first, patch.rows * patch.length);
            return;
        }
        const Values columns = transposed(std::move(rows));
        for (std::int64_t column = 0; column < patch.length; ++column) {
            vectors_.store(columns[column], first + column * stride, patch.rows);
        }
    }

    /// For a few channels side by side, as in an image.
    void storeInterleaved(const Values& rows, const Ptr& first, std::int64_t floats) const {
        const std::int64_t count = std::ssize(rows);
        for (std::int64_t at = 0; at < floats; at += lanes_) {
            Value vector = vectors_.zero();
            for (std::int64_t row = 0; row < count; ++row) {
                vector = vectors_.shuffle(vector, rows[row], [&](std::int64_t lane) {
                    return (at + lane) % count == row ? lanes_ + (at + lane) / count : lane;
                });
            }
            vectors_.store(vector, first + at, floats - at);
        }
    }

    /// Zipping the first half of the rows with the second, log2(lanes) times over, transposes a square.
    Values transposed(Values rows) const {
        rows.resize(static_cast<std::size_t>(lanes_), vectors_.zero());
        const std::int64_t half = lanes_ / 2;
        for (std::int64_t width = 1; width < lanes_; width *= 2) {
            Values zipped;
            for (std::int64_t row = 0; row < lanes_; ++row) {
                zipped.push_back(vectors_.shuffle(rows[row / 2], rows[half + row / 2], [&](std::int64_t lane) {
                    return lane % 2 * lanes_ + row % 2 * half + lane / 2;
                }));
            }
            rows = std::move(zipped);
        }
        return rows;
    }

    Code& code_;
    const Vectors& vectors_;
    const std::int64_t lanes_;
    const network::LoopNest& nest_;
    const ReductionRule rule_;
    const network::LoopPlan& plan_;
    const Loop& along_;
    const Int job_;
    std::map<const network::View*, Source> sources_;
};

} // namespace

void emitLoopNest(Code& code, const Vectors& vectors, const network::LoopNest& nest, const network::LoopPlan& plan,
                  const AddressOf& addressOf, const Int& job) {
    NestEmitter(code, vectors, nest, plan, addressOf, job).emit();
}

} // namespace tw
