#include "engine/compiler/llvm/loop_nest.h"

#include "engine/base/text.h"
#include "engine/compiler/families/tiling.h"
#include "engine/compiler/llvm/vector_math.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

using network::Access;
using network::Reduction;

/// A point in the nest, as the value of each of the plan's cursors.
using Position = std::vector<Int>;

/// One of the plan's loops, with the sizes of this call.
struct CallLoop {
    const network::Loop& planned;
    Int extent;
    std::vector<Int> strides;
};

Position movedAlong(Position position, const CallLoop& loop, const Int& iterations) {
    for (std::size_t cursor = 0; cursor < position.size(); ++cursor) {
        position[cursor] = position[cursor] + iterations * loop.strides[cursor];
    }
    return position;
}

class NestEmitter {
public:
    NestEmitter(const Vectors& vectors, const network::LoopNest& nest, const network::LoopPlan& plan,
                const CallFrame& frame, const Int& job)
        : code_(vectors.code()), vectors_(vectors), lanes_(vectors.lanes), nest_(nest), plan_(plan),
          loops_(transformed(plan.loops,
                             [&](const network::Loop& loop) {
                                 return CallLoop{loop, frame.valueOf(loop.extent),
                                                 transformed(loop.strides, frame.valueOf)};
                             })),
          along_(loops_[plan.vectorLoop]), job_(job), totalType_(plan.wideTotals ? ElementType::F64 : nest.term.type()),
          count_(frame.valueOf(graph::elementsOf(nest.reducedExtents))) {
        for (const Access& access : plan.accesses) {
            const network::View& view = *access.view;
            Source& source = sources_.emplace(&view, Source{access}).first->second;
            if (view.buffer == network::counting) {
                source.firstNumber = frame.valueOf(view.offset);
                continue;
            }
            source.first = frame.addressOf(view);
            source.first = {&code_, source.first.value(), 0, source.first.element};
            for (const network::Lookup& lookup : view.lookups) {
                source.tables.push_back(frame.startOf(lookup.table).value());
            }
        }
    }

    void emit() { emitKept(0, Position(along_.strides.size(), 0), {}); }

private:
    struct Source {
        Access access;
        Ptr first;
        Values tables;
        /// Of a view that counts.
        Int firstNumber = 0;
    };

    /// How much of the vector loop, and of the transposed one, a body covers.
    struct Patch {
        std::int64_t length = 1, rows = 1;
    };

    /// The code for so many iterations from the first.
    using Pass = std::function<Values(const Int& first, std::int64_t iterations, Values carried)>;

    Ptr addressAt(const network::View& view, const Position& position) const {
        const Source& source = sources_.at(&view);
        std::size_t cursor = source.access.cursor;
        Ptr address = source.first + position[cursor];
        for (Value table : source.tables) {
            address = address + code_.indexEntry(table, position[++cursor]);
        }
        return address;
    }

    Value counted(const Source& source, const Position& position) const {
        const Vectors numbers = vectors_.of(ElementType::I64);
        const std::size_t cursor = source.access.cursor;
        Value lanes = Vectors::constantVector(lanes_, [&](std::int64_t lane) { return Int(lane).in(code_); });
        Value first = numbers.splat((source.firstNumber + position[cursor]).in(code_));
        return emitOperation(vectors_, network::Operation::MultiplyAdd,
                             {lanes, numbers.splat(along_.strides[cursor].in(code_)), first}, ElementType::I64);
    }

    Value loadStored(const network::View& view, const Position& position, std::int64_t count) const {
        const Vectors elements = vectors_.of(view.type);
        const Access& access = sources_.at(&view).access;
        if (count == 1 || access.hasStride(along_.planned, 0)) {
            return elements.broadcast(addressAt(view, position));
        }
        if (access.hasStride(along_.planned, 1)) {
            return elements.load(addressAt(view, position), count);
        }
        Value vector = elements.zero();
        for (std::int64_t lane = 0; lane < count; ++lane) {
            const Ptr address = addressAt(view, movedAlong(position, along_, lane));
            vector = elements.withLane(vector, lane, elements.loadScalar(address));
        }
        return vector;
    }

    static ElementType inMemory(ElementType type) { return type == ElementType::Bool ? ElementType::U8 : type; }

    Value load(const network::View& view, const Position& position, std::int64_t count) const {
        return view.buffer == network::counting
                   ? counted(sources_.at(&view), position)
                   : emitConversion(vectors_, loadStored(view, position, count), inMemory(view.type), view.type);
    }

    void store(Value vector, const Position& position, std::int64_t count) const {
        const Ptr first = addressAt(nest_.target, position);
        const Int& stride = along_.strides.front();
        if (stride.known() == 1) {
            targets_.store(vector, first, count);
            return;
        }
        for (std::int64_t lane = 0; lane < count; ++lane) {
            targets_.storeScalar(LLVMBuildExtractElement(code_.builder(), vector, code_.int32(lane), ""),
                                 first + lane * stride);
        }
    }

    Value evaluate(const network::Formula& formula, const Position& position, std::int64_t count,
                   Value total = nullptr) const {
        return emitFormula(
            vectors_, formula, [&](const network::View& view) { return load(view, position, count); }, total);
    }

    /// As it is stored.
    Value resultAt(const Position& position, std::int64_t count, Value total) const {
        return emitConversion(vectors_, evaluate(nest_.result, position, count, total), nest_.target.type,
                              inMemory(nest_.target.type));
    }

    /// What the whole passes leave. Of an open loop, that is done in whole vectors and then one iteration at a time.
    Values emitRest(const CallLoop& loop, Values carried, const Pass& pass) const {
        const std::int64_t step = loop.planned.step;
        Int first = loop.extent / step * step;
        if (const std::optional<std::int64_t> rest = (loop.extent - first).known()) {
            return *rest == 0 ? carried : pass(first, *rest, carried);
        }
        for (const std::int64_t width : {lanes_, std::int64_t{1}}) {
            if (width < step) {
                const Int end = loop.extent / width * width;
                carried = code_.loop(first, end, width, carried,
                                     [&](const Int& at, const Values& sofar) { return pass(at, width, sofar); });
                first = end;
            }
        }
        return carried;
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
        const CallLoop& loop = loops_[level];
        const std::int64_t step = loop.planned.step;
        const Pass emitPass = [&](const Int& first, std::int64_t iterations, const Values& /*carried*/) {
            patch.length = level == plan_.vectorLoop ? iterations : patch.length;
            patch.rows = level == plan_.transposedLoop ? iterations : patch.rows;
            emitKept(level + 1, movedAlong(position, loop, first), patch);
            return Values();
        };
        const Int passes = loop.extent / step;
        const std::int64_t jobs = level == plan_.sharedLoop ? plan_.jobs : 1;
        const Int job = jobs > 1 ? job_ : 0;
        code_.loop(job * passes / jobs, (job + 1) * passes / jobs, 1,
                   [&](const Int& pass) { emitPass(pass * step, step, {}); });
        if ((loop.extent % step).known() != 0) {
            code_.when(code_.equal(job, jobs - 1), [&] { emitRest(loop, {}, emitPass); }, [] {});
        }
    }

    void emitOutputs(const Position& position, std::int64_t length) {
        Values totals = emitReduced(plan_.keptLoops, position, length);
        if (along_.planned.reduced) {
            totals = {acrossLanes(totals)};
        }
        forEachVector(position, length, [&](std::size_t index, const Position& at, std::int64_t count) {
            store(resultAt(at, count, finished(totals[index])), at, count);
        });
    }

    /// What total() stands for.
    Value finished(Value total) const {
        if (nest_.reduction == Reduction::Mean) {
            Value counts = vectors_.of(ElementType::I64).splat(count_.in(code_));
            total = LLVMBuildFDiv(code_.builder(), total,
                                  emitConversion(vectors_, counts, ElementType::I64, totalType_), "");
        }
        return emitConversion(vectors_, total, totalType_, nest_.term.type());
    }

    Value identity() const { return emitFormula(vectors_, identityOf(nest_.reduction, totalType_), {}); }

    Value combine(Value a, Value b) const {
        return emitOperation(vectors_, operationOf(nest_.reduction), {a, b}, totalType_);
    }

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
            Value term = emitConversion(vectors_, evaluate(nest_.term, at, count), nest_.term.type(), totalType_);
            // Lanes beyond the end must not count where the lanes are reduced too.
            const auto within = [&](std::int64_t lane) { return lane < count ? lane : lanes_ + lane; };
            terms.push_back(along_.planned.reduced && count < lanes_ ? vectors_.shuffle(term, identity(), within)
                                                                     : term);
        });
        return terms;
    }

    /// Reduces over this loop and those inside it. Each has totals of its own, which keeps rounding errors small.
    Values emitReduced(std::size_t level, const Position& position, std::int64_t length) {
        if (level == plan_.loops.size()) {
            return emitTerms(position, length);
        }
        const CallLoop& loop = loops_[level];
        const std::int64_t step = loop.planned.step;
        const Pass addPass = [&](const Int& first, std::int64_t iterations, Values totals) {
            const Values terms = emitReduced(level + 1, movedAlong(position, loop, first),
                                             level == plan_.vectorLoop ? iterations : length);
            for (std::size_t index = 0; index < terms.size(); ++index) {
                totals[index] = totals[index] == identity() ? terms[index] : combine(totals[index], terms[index]);
            }
            return totals;
        };
        const network::Loop& along = along_.planned;
        const std::int64_t widest =
            along.reduced ? std::clamp<std::int64_t>(along.extent.most(), 1, along.step) : length;
        Values totals(static_cast<std::size_t>(divideUp(widest, lanes_)), identity());
        const Int passes = loop.extent / step;
        // A pooling window's sides are written out.
        if (passes.known() && *passes.known() <= 3 && level + 2 >= plan_.loops.size()) {
            for (std::int64_t pass = 0; pass < *passes.known(); ++pass) {
                totals = addPass(pass * step, step, totals);
            }
        } else if (loop.planned.extent.most() >= step) {
            totals = code_.loop(0, passes, 1, totals, [&](const Int& pass, const Values& sofar) {
                return addPass(pass * step, step, sofar);
            });
        }
        return emitRest(loop, totals, addPass);
    }

    void emitTransposed(const Position& position, const Patch& patch) {
        Values rows;
        for (std::int64_t row = 0; row < patch.rows; ++row) {
            const Position at = movedAlong(position, loops_[plan_.transposedLoop.value()], row);
            rows.push_back(resultAt(at, patch.length, evaluate(nest_.term, at, patch.length)));
        }
        const Ptr first = addressAt(nest_.target, position);
        const Int& stride = along_.strides.front();
        if (stride.known() == patch.rows && patch.rows <= 4) {
            storeInterleaved(rows, first, patch.rows * patch.length);
            return;
        }
        const Values columns = targets_.transposed(std::move(rows));
        for (std::int64_t column = 0; column < patch.length; ++column) {
            targets_.store(columns[column], first + column * stride, patch.rows);
        }
    }

    /// For a few channels side by side, as in an image.
    void storeInterleaved(const Values& rows, const Ptr& first, std::int64_t elements) const {
        const std::int64_t count = std::ssize(rows);
        for (std::int64_t at = 0; at < elements; at += lanes_) {
            Value vector = targets_.zero();
            for (std::int64_t row = 0; row < count; ++row) {
                vector = targets_.shuffle(vector, rows[row], [&](std::int64_t lane) {
                    return (at + lane) % count == row ? lanes_ + (at + lane) / count : lane;
                });
            }
            targets_.store(vector, first + at, elements - at);
        }
    }

    Code& code_;
    const Vectors& vectors_;
    const std::int64_t lanes_;
    const network::LoopNest& nest_;
    const Vectors targets_ = vectors_.of(nest_.target.type);
    const network::LoopPlan& plan_;
    const std::vector<CallLoop> loops_;
    const CallLoop& along_;
    const Int job_;
    const ElementType totalType_;
    /// Of the terms of one total.
    const Int count_;
    std::map<const network::View*, Source> sources_;
};

} // namespace

void emitLoopNest(const Vectors& vectors, const network::LoopNest& nest, const network::LoopPlan& plan,
                  const CallFrame& frame, const Int& job) {
    NestEmitter(vectors, nest, plan, frame, job).emit();
}

} // namespace tw
