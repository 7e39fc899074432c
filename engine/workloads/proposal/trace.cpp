#include "engine/workloads/proposal/tracer.h"

#include <utility>

namespace tw::proposal {

Trace traceOf(const Code& code, const Function& entry, const std::vector<Value>& arguments) {
    return Tracer(code, entry, arguments).trace;
}

Tracer::Tracer(const Code& code, const Function& entry, const std::vector<Value>& arguments)
    : trace{std::vector<Use>(arguments.size())}, code_(code), slots_(code.isSummary.size(), Value::nothing()),
      firstBuffer_(static_cast<int>(slots_.size())) {
    const Routine& routine = code.routines.front();
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const bool isBuffer = entry.parameters[at].isBuffer;
        Value contents = arguments[at];
        contents.isRaw = isBuffer;
        contents.sources = isBuffer && at < 64 ? std::uint64_t{1} << at : 0;
        slots_[routine.parameters[at]] =
            isBuffer || routine.byReference[at] ? Value{0, 0, static_cast<int>(slots_.size())} : contents;
        slots_.push_back(contents);
    }
    try {
        run(code.globals);
        run(routine.body);
    } catch (const OutOfSteps&) {
        trace.isWhole = false;
    }
}

Use* Tracer::touch(const Value& place, double bytes) {
    if (place.target < firstBuffer_) {
        return nullptr;
    }
    const int buffer = place.target - firstBuffer_;
    markSources(place, [&](Use& index) { index.indexes |= buffer < 64 ? std::uint64_t{1} << buffer : 0; });
    Use& use = trace.uses[buffer];
    constexpr double implausible = 0x1p31 - 2;
    if (place.high + bytes < implausible) {
        use.touched = either(use.touched, {place.low, place.high + bytes});
    } else {
        use.escapes = true;
    }
    return &use;
}

Value Tracer::load(const Value& place, double bytes) {
    if (Use* use = touch(place, bytes)) {
        use->isRead = true;
        use->needsContents |= place.low < use->filled.low || place.high + bytes > use->filled.high;
    }
    return place.target < 0 || slots_[place.target].isNothing() ? Value() : slots_[place.target];
}

void Tracer::store(const Value& place, double bytes, const Value& value) {
    if (Use* use = touch(place, bytes)) {
        use->isWritten = true;
        if (doubts_ == 0 && place.isKnown()) {
            use->filled = either(use->filled, {place.low, place.low + bytes});
        }
    }
    if (place.target >= 0) {
        const bool isSummary = place.target >= firstBuffer_ || code_.isSummary[place.target];
        slots_[place.target] = isSummary ? either(slots_[place.target], value) : value;
    }
}

Value Tracer::placeOf(const Node& node) {
    switch (node.kind) {
    case Node::Kind::Variable:
        return {0, 0, node.slot};
    case Node::Kind::Pointee:
        return valueOf(node.parts[0]);
    case Node::Kind::Field: {
        const Value owner = placeOf(node.parts[0]);
        return owner.target >= firstBuffer_ ? computed(CXBinaryOperator_Add, owner, Value::of(node.number), true)
                                            : Value{0, 0, node.slot};
    }
    default:
        valueOf(node);
        return {};
    }
}

Value Tracer::operate(const Node& node, const Value& left, Value right) {
    const bool isReal = node.type && isFloat(*node.type);
    const bool adds = node.operation == CXBinaryOperator_Add || node.operation == CXBinaryOperator_Sub;
    trace.flop += isReal && (adds || node.operation == CXBinaryOperator_Mul || node.operation == CXBinaryOperator_Div);
    Value step = Value::of(node.number);
    for (const Node& length : node.lengths) {
        step = computed(CXBinaryOperator_Mul, step, valueOf(length), true);
    }
    if (left.target >= 0 && adds) {
        return right.target >= 0
                   ? computed(CXBinaryOperator_Div, computed(node.operation, left, right, true), step, true)
                   : computed(node.operation, left, computed(CXBinaryOperator_Mul, right, step, true), true);
    }
    const bool compares = node.operation >= CXBinaryOperator_LT && node.operation <= CXBinaryOperator_NE;
    const bool wraps = node.operation == CXBinaryOperator_Rem || node.operation == CXBinaryOperator_And;
    if (compares || wraps) {
        const bool falls = node.operation == CXBinaryOperator_GT || node.operation == CXBinaryOperator_GE;
        gaps_.push_back(falls ? left.high - right.low : left.low - right.high);
    }
    if (compares && left.isRaw && right.isKnown() && right.low > left.high) {
        markSources(left, [&](Use& use) { use.unreached = std::max(use.unreached, right.low); });
    }
    if (node.operation == CXBinaryOperator_Div && right.isRaw) {
        markSources(right, [](Use& use) { use.mustBePositive = true; });
    }
    Value result = computed(node.operation, left, right, !isReal);
    // What is masked or wrapped is safe as an index, whatever the data.
    result.sources = wraps ? 0 : result.sources;
    return compares ? result : converted(result, node.type);
}

Value Tracer::logical(const Node& node) {
    const bool isAnd = node.operation == CXBinaryOperator_LAnd;
    const Value left = tested(node.parts[0]);
    if (isAnd ? !left.mayBeTrue() : !left.mayBeFalse()) {
        return left;
    }
    Value right;
    if (left.isKnown()) {
        right = tested(node.parts[1]);
    } else {
        const Slots before = slots_;
        assume(node.parts[0], isAnd);
        right = tested(node.parts[1]);
        merge(before);
    }
    return isAnd ? Value{std::min(left.low, right.low), right.high} : Value{right.low, std::max(left.high, right.high)};
}

Value Tracer::assigned(const Node& node) {
    const Value given = valueOf(node.parts[1]);
    const Value place = placeOf(node.parts[0]);
    const double bytes = node.parts[0].bytes;
    if (node.operation == CXBinaryOperator_Assign) {
        store(place, bytes, given);
        return given;
    }
    const Value old = load(place, bytes);
    const Value result = operate(node, old, given);
    store(place, bytes, result);
    return node.isPostfix ? old : result;
}

Value Tracer::called(const Node& node) {
    constexpr int deepest = 40;
    const Routine& routine = code_.routines[node.slot];
    // A lambda's call starts with the lambda itself.
    const std::size_t count = std::min(routine.parameters.size(), node.parts.size());
    const std::size_t first = node.parts.size() - count;
    std::vector<Value> values(count);
    for (std::size_t at = 0; at < count; ++at) {
        const Node& part = node.parts[first + at];
        const bool isPlace = part.kind >= Node::Kind::Variable && part.kind <= Node::Kind::Field;
        values[at] = routine.byReference[at] && isPlace ? placeOf(part) : valueOf(part);
    }
    if (depth_ == deepest) {
        throw OutOfSteps();
    }
    const Slots callers = slots_;
    for (std::size_t at = 0; at < count; ++at) {
        slots_[routine.parameters[at]] = values[at];
    }
    const Value outer = std::exchange(returned_, Value::nothing());
    ++depth_;
    run(routine.body);
    --depth_;
    // Its own variables are gone, and those of a call further out are back.
    for (const int slot : routine.variables) {
        slots_[slot] = callers[slot];
    }
    const Value result = std::exchange(returned_, outer);
    return result.isNothing() ? Value() : result;
}

Value Tracer::valueOf(const Node& node) {
    constexpr std::int64_t mostSteps = 6'000'000;
    if (++steps_ > mostSteps) {
        throw OutOfSteps();
    }
    switch (node.kind) {
    case Node::Kind::Constant:
        return Value::of(node.number);
    case Node::Kind::Variable:
        return slots_[node.slot].isNothing() ? Value() : slots_[node.slot];
    case Node::Kind::Pointee:
    case Node::Kind::Field:
        ++trace.work;
        return converted(load(placeOf(node), node.bytes), node.type);
    case Node::Kind::AddressOf:
        return placeOf(node.parts[0]);
    case Node::Kind::Cast:
        return converted(valueOf(node.parts[0]), node.type);
    case Node::Kind::Binary: {
        if (node.operation == CXBinaryOperator_LAnd || node.operation == CXBinaryOperator_LOr) {
            return logical(node);
        }
        ++trace.work;
        const Value left = valueOf(node.parts[0]);
        const Value right = valueOf(node.parts[1]);
        return node.operation == CXBinaryOperator_Comma ? right : operate(node, left, right);
    }
    case Node::Kind::Assign:
        ++trace.work;
        return assigned(node);
    case Node::Kind::Choice:
        return chosen(node);
    case Node::Kind::Call:
        return called(node);
    case Node::Kind::LibraryCall:
        return libraryCall(node);
    case Node::Kind::List: {
        Value all = node.parts.empty() ? Value::of(0) : Value::nothing();
        for (const Node& part : node.parts) {
            all = either(all, valueOf(part));
        }
        return all;
    }
    default:
        for (const Node& part : node.parts) {
            // Such as an expression with a mistake in it: what it does to a buffer is anyone's guess.
            if (part.kind >= Node::Kind::Declare) {
                run(part);
            } else if (Use* use = touch({0, HUGE_VAL, valueOf(part).target}, 0)) {
                use->needsContents = true;
            }
        }
        return {};
    }
}

} // namespace tw::proposal
