#include "engine/workloads/proposal/tracer.h"

#include <utility>

namespace tw::proposal {
namespace {

/// Where a number will be after more turns. One that moves unevenly may go anywhere in that direction.
double projected(double first, double second, double third, double turns, double unbounded) {
    const double step = third - second;
    if (second == third) {
        return third;
    }
    return step == second - first ? third + turns * step : (step > 0) == (unbounded > 0) ? unbounded : third;
}

} // namespace

Value Tracer::tested(const Node& condition) {
    const Value value = valueOf(condition);
    if (condition.kind != Node::Kind::Binary && value.isKnown()) {
        gaps_.push_back(value.low); // As in `while (n--)`.
    }
    return {value.mayBeFalse() ? 0.0 : 1.0, value.mayBeTrue() ? 1.0 : 0.0};
}

void Tracer::assume(const Node& condition, bool holds) {
    const auto bareOf = [](const Node* node) {
        while (node->kind == Node::Kind::Cast) {
            node = node->parts.data();
        }
        return node;
    };
    const auto isPure = [](const auto& self, const Node& node) -> bool {
        return node.kind != Node::Kind::Assign && node.kind != Node::Kind::Call &&
               std::ranges::all_of(node.parts, [&](const Node& part) { return self(self, part); });
    };
    const Node& test = *bareOf(&condition);
    const CXBinaryOperatorKind operation = test.kind == Node::Kind::Binary ? test.operation : CXBinaryOperator_Invalid;
    if (operation == (holds ? CXBinaryOperator_LAnd : CXBinaryOperator_LOr)) {
        assume(test.parts[0], holds);
        assume(test.parts[1], holds);
    }
    if (operation < CXBinaryOperator_LT || operation > CXBinaryOperator_GE || !isPure(isPure, test)) {
        return;
    }
    const bool leftIsLess = (operation == CXBinaryOperator_LT || operation == CXBinaryOperator_LE) == holds;
    const bool isStrict = (operation == CXBinaryOperator_LT || operation == CXBinaryOperator_GT) == holds;
    const std::size_t gaps = gaps_.size();
    for (const bool isLesser : {true, false}) {
        const Node* side = bareOf(&test.parts[isLesser == leftIsLess ? 0 : 1]);
        Value bound = valueOf(test.parts[isLesser == leftIsLess ? 1 : 0]);
        if (side->kind == Node::Kind::Binary && side->operation == CXBinaryOperator_Add && side->type) {
            bound = computed(CXBinaryOperator_Sub, bound, valueOf(side->parts[1]), true);
            side = bareOf(side->parts.data());
        }
        if (side->kind == Node::Kind::Variable && !slots_[side->slot].isNothing()) {
            Value& value = slots_[side->slot];
            const double margin = isStrict && side->type && !isFloat(*side->type) ? 1 : 0;
            if (isLesser) {
                value.high = std::clamp(bound.high - margin, value.low, value.high);
            } else {
                value.low = std::clamp(bound.low + margin, value.low, value.high);
            }
        }
    }
    gaps_.resize(gaps);
}

void Tracer::merge(const Slots& other) {
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
        if (slots_[slot] != other[slot]) {
            slots_[slot] = either(other[slot], slots_[slot]);
        }
    }
}

Value Tracer::chosen(const Node& node) {
    if (const Value test = tested(node.parts[0]); test.isKnown()) {
        return valueOf(node.parts[test.mayBeTrue() ? 1 : 2]);
    }
    Slots other = slots_;
    assume(node.parts[0], true);
    const Value first = valueOf(node.parts[1]);
    std::swap(slots_, other);
    assume(node.parts[0], false);
    const Value second = valueOf(node.parts[2]);
    merge(other);
    return either(first, second);
}

Tracer::Flow Tracer::branch(const Node& node) {
    if (const Value test = tested(node.parts[0]); test.isKnown()) {
        return run(node.parts[test.mayBeTrue() ? 1 : 2]);
    }
    ++doubts_;
    Slots other = slots_;
    assume(node.parts[0], true);
    const Flow first = run(node.parts[1]);
    std::swap(slots_, other);
    assume(node.parts[0], false);
    const Flow second = run(node.parts[2]);
    --doubts_;
    // The way that goes on longest touches the most.
    if (first == Flow::Next && second != Flow::Next) {
        slots_ = other;
    } else if (first == Flow::Next || second != Flow::Next) {
        merge(other);
    }
    return first == Flow::Continue && second != Flow::Next ? first : first == Flow::Next ? first : second;
}

bool Tracer::skipAhead(const std::vector<Turn>& turns, std::size_t gapsOfCondition) {
    const Turn& first = turns[turns.size() - 3];
    const Turn& second = turns[turns.size() - 2];
    const Turn& third = turns.back();
    if (first.gaps.size() != third.gaps.size() || second.gaps.size() != third.gaps.size()) {
        return false;
    }
    double skipped = HUGE_VAL;
    for (std::size_t at = 0; at < third.gaps.size(); ++at) {
        const double gap = third.gaps[at];
        const double step = gap - second.gaps[at];
        if (step != second.gaps[at] - first.gaps[at]) {
            if (at < gapsOfCondition && std::isfinite(gap) && doubts_ == 0) {
                return false;
            }
        } else if (step != 0 && gap / step <= 0) {
            skipped = std::min(skipped, std::ceil(-gap / step) - 3);
        }
    }
    if (skipped < 1 || skipped == HUGE_VAL) {
        return false;
    }
    // A counter in a triangle moves by steps that change evenly, which takes one more turn to tell.
    const auto bendOf = [](const Turn& one, const Turn& two, const Turn& three, std::size_t slot) {
        const bool isCounter = one.state[slot].isKnown() && two.state[slot].isKnown() && three.state[slot].isKnown();
        return isCounter ? three.state[slot].low - 2 * two.state[slot].low + one.state[slot].low : 0;
    };
    for (std::size_t slot = 0; turns.size() == 3 && slot < slots_.size(); ++slot) {
        if (const double bend = bendOf(first, second, third, slot); bend != 0 && bend == std::round(bend)) {
            return false;
        }
    }
    for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
        Value& value = slots_[slot];
        if (const double bend = turns.size() > 3 ? bendOf(first, second, third, slot) : 0;
            bend != 0 && bend == bendOf(turns[0], first, second, slot)) {
            value.low += skipped * (value.low - second.state[slot].low + bend * (skipped + 1) / 2);
            value.high = value.low;
            continue;
        }
        const Value& earlier = first.state[slot];
        const Value& later = second.state[slot];
        // Pointers that change places, as in a ping-pong, stay as they are.
        if (value != later && value.target == later.target && !value.isNothing() && !earlier.isNothing()) {
            value.low = projected(earlier.low, later.low, value.low, skipped, -HUGE_VAL);
            value.high = projected(earlier.high, later.high, value.high, skipped, HUGE_VAL);
            value.low = std::min(value.low, value.high);
        }
    }
    // In a triangle, the turns grow or shrink evenly too.
    const auto more = [&](double one, double two, double three) {
        const double last = three - two;
        return skipped * std::max(last / 2, last + (last - (two - one)) * (skipped + 1) / 2);
    };
    trace.work += more(first.work, second.work, third.work);
    trace.flop += more(first.flop, second.flop, third.flop);
    return true;
}

Tracer::Flow Tracer::loop(const Node& node) {
    // Enough for a search that halves its range.
    constexpr int mostDoubtfulTurns = 24;
    std::vector<double> outerGaps = std::exchange(gaps_, {});
    const int outerDoubts = doubts_;
    std::vector<Turn> turns;
    std::optional<Slots> exits;
    Flow flow = Flow::Next;
    for (int doubtful = 0; doubtful < mostDoubtfulTurns && (flow == Flow::Next || flow == Flow::Continue);) {
        const Value test = tested(node.parts[0]);
        const std::size_t gapsOfCondition = gaps_.size();
        if (!test.mayBeTrue()) {
            break;
        }
        if (!test.isKnown()) {
            ++doubtful;
            doubts_ = outerDoubts + 1;
            exits = exits ? std::move(exits) : slots_;
            for (const Node& side : node.parts[0].parts) {
                if (side.kind == Node::Kind::Variable || side.kind == Node::Kind::Pointee) {
                    const bool isWhole =
                        side.type && !isFloat(*side.type) && node.parts[0].operation == CXBinaryOperator_LT;
                    markSources(isWhole ? valueOf(side) : Value(), [](Use& use) { use.boundsLoops = true; });
                }
            }
            assume(node.parts[0], true);
        }
        flow = run(node.parts[1]);
        if (flow == Flow::Next || flow == Flow::Continue) {
            flow = run(node.parts[2]);
        }
        if (!turns.empty() && turns.back().state == slots_) {
            break;
        }
        turns.push_back({slots_, std::exchange(gaps_, {}), trace.work, trace.flop});
        if (turns.size() >= 3 && flow == Flow::Next && skipAhead(turns, gapsOfCondition)) {
            turns.clear();
        } else if (turns.size() == 4) {
            turns.erase(turns.begin());
        }
    }
    if (exits) {
        merge(*exits);
    }
    doubts_ = outerDoubts;
    gaps_ = std::move(outerGaps);
    return flow == Flow::Return ? flow : Flow::Next;
}

Tracer::Flow Tracer::run(const Node& node) {
    switch (node.kind) {
    case Node::Kind::Declare:
        if (!node.parts.empty() && node.parts[0].name == "vector" && !node.parts[0].parts.empty() &&
            node.parts[0].parts[0].type) {
            lengths_[node.slot] = valueOf(node.parts[0].parts[0]);
            slots_[node.slot] = Value::of(0);
        } else {
            slots_[node.slot] = node.parts.empty() ? Value::nothing() : valueOf(node.parts[0]);
        }
        return Flow::Next;
    case Node::Kind::Block:
        for (const Node& part : node.parts) {
            if (const Flow flow = run(part); flow != Flow::Next) {
                return flow;
            }
        }
        return Flow::Next;
    case Node::Kind::If:
        return branch(node);
    case Node::Kind::Loop:
        return loop(node);
    case Node::Kind::Switch: {
        // Any of its cases may be taken.
        const Slots before = slots_;
        Slots after = slots_;
        for (const Node& part : node.parts) {
            if (run(part) != Flow::Next) {
                merge(after);
                after = std::exchange(slots_, before);
            }
        }
        merge(after);
        return Flow::Next;
    }
    case Node::Kind::Break:
        return Flow::Break;
    case Node::Kind::Continue:
        return Flow::Continue;
    case Node::Kind::Return: {
        const Value value = node.parts.empty() ? Value() : valueOf(node.parts[0]);
        returned_ = either(returned_, value);
        return Flow::Return;
    }
    default:
        valueOf(node);
        return Flow::Next;
    }
}

} // namespace tw::proposal
