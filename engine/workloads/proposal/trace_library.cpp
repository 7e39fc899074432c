#include "engine/base/text.h"
#include "engine/workloads/proposal/tracer.h"

namespace tw::proposal {
namespace {

/// Whether it is one of the words, also as a built-in or in its version for floats.
bool isAmong(std::string_view name, std::initializer_list<std::string_view> words) {
    constexpr std::string_view builtIn = "__builtin_";
    name.remove_prefix(name.starts_with(builtIn) ? builtIn.size() : 0);
    return std::ranges::any_of(words, [&](std::string_view word) {
        return name.starts_with(word) && (name.size() == word.size() || name.substr(word.size()) == "f");
    });
}

Value mapped(Value value, double (*function)(double)) {
    const Value result{function(value.low), function(value.high), -1, false, value.sources};
    return std::isnan(result.low) || std::isnan(result.high) ? Value{-HUGE_VAL, HUGE_VAL, -1, false, value.sources}
                                                             : result;
}

} // namespace

Value Tracer::libraryCall(const Node& node) {
    if (node.name.find("prefetch") != std::string::npos || node.name.find("assert") != std::string::npos) {
        return {};
    }
    if (isAmong(node.name, {"swap"}) && node.parts.size() == 2) {
        const Value one = placeOf(node.parts[0]);
        const Value other = placeOf(node.parts[1]);
        const double bytes = node.parts[0].bytes;
        const Value first = load(one, bytes);
        store(one, bytes, load(other, bytes));
        store(other, bytes, first);
        return {};
    }
    if (isAmong(node.name, {"operator="}) && node.parts.size() == 2) {
        const Value value = valueOf(node.parts[1]);
        store(placeOf(node.parts[0]), node.parts[0].bytes, value);
        return value;
    }
    if (isAmong(node.name, {"size", "end"}) && node.parts.size() == 1) {
        const int container = placeOf(node.parts[0]).target;
        Value length = lengths_.contains(container) ? lengths_[container] : Value{0, HUGE_VAL};
        length.target = node.name == "end" ? container : -1;
        return length;
    }
    const std::vector<Value> values = transformed(node.parts, [this](const Node& part) { return valueOf(part); });
    if (!values.empty() && isAmong(node.name, {"assume_aligned", "expect", "move", "forward"}) && values.size() < 3) {
        return values[0];
    }
    if (isAmong(node.name, {"operator+"}) && values.size() == 2 && values[0].target >= 0) {
        return computed(CXBinaryOperator_Add, values[0], values[1], true);
    }
    const bool takesMemory = std::ranges::any_of(node.parts, [](const Node& part) { return part.pointeeBytes > 0; });
    return takesMemory && !isAmong(node.name, {"min", "max"}) ? memoryCall(node, values) : pureCall(node, values);
}

Value Tracer::pureCall(const Node& node, const std::vector<Value>& values) {
    const std::string& name = node.name;
    const auto extreme = [this](Value one, const Value& other, bool least) {
        gaps_.push_back(one.low - other.low);
        one.low = least ? std::min(one.low, other.low) : std::max(one.low, other.low);
        one.high = least ? std::min(one.high, other.high) : std::max(one.high, other.high);
        one.sources |= other.sources;
        one.isRaw = false;
        return one;
    };
    trace.work += 2;
    if (values.size() == 2 && isAmong(name, {"min", "fmin", "max", "fmax"})) {
        return extreme(values[0], values[1], isAmong(name, {"min", "fmin"}));
    }
    if (values.size() == 3 && isAmong(name, {"clamp"})) {
        return extreme(extreme(values[0], values[1], false), values[2], true);
    }
    trace.flop += isAmong(name, {"fma"}) ? 2 : 0;
    if (values.empty()) {
        return {};
    }
    const Value& first = values[0];
    if (isAmong(name, {"abs", "labs", "llabs", "fabs"})) {
        return {std::max({0.0, first.low, -first.high}), std::max(-first.low, first.high), -1, false, first.sources};
    }
    if (isAmong(name, {"floor"})) {
        return mapped(first, [](double value) { return std::floor(value); });
    }
    if (isAmong(name, {"ceil"})) {
        return mapped(first, [](double value) { return std::ceil(value); });
    }
    if (isAmong(name, {"round", "lround", "rint", "lrint", "nearbyint"})) {
        return mapped(first, [](double value) { return std::round(value); });
    }
    if (isAmong(name, {"sqrt", "log", "log2", "log10", "pow"})) {
        trace.work += 20;
        if (first.low <= 0) {
            markSources(first, [](Use& use) { use.mustBePositive = true; });
        }
        return isAmong(name, {"sqrt"})   ? mapped(first, [](double value) { return std::sqrt(std::max(0.0, value)); })
               : isAmong(name, {"log2"}) ? mapped(first, [](double value) { return std::log2(value); })
                                         : Value();
    }
    trace.work += isAmong(name, {"exp", "sin", "cos", "tanh", "erf", "atan2"}) ? 40 : 0;
    return isAmong(name, {"sin", "cos", "tanh", "erf"})                                             ? Value{-1, 1}
           : isAmong(name, {"popcount", "popcountl", "popcountll", "ctz", "ctzll", "clz", "clzll"}) ? Value{0, 64}
                                                                                                    : Value();
}

// Standard algorithms, the mem functions and intrinsics all say how much they touch in one of a few ways.
Value Tracer::memoryCall(const Node& node, const std::vector<Value>& values) {
    const std::string& name = node.name;
    const bool isMem = isAmong(name, {"memcpy", "memmove", "memset", "memcmp"}) && values.size() == 3;
    const bool isCounted = name.ends_with("_n") && values.size() > 1;
    const bool isRange = !isMem && values.size() > 1 && values[0].target >= 0 && values[0].target == values[1].target;
    double vectorBytes = node.type || node.bytes < 8 ? 0 : node.bytes;
    for (const Node& part : node.parts) {
        vectorBytes = std::max(vectorBytes, part.type || part.pointeeBytes > 0 ? 0 : part.bytes);
    }
    const bool loads = name.find("load") != std::string::npos || name.starts_with("vld");
    const bool stores =
        name.find("store") != std::string::npos || name.find("stream") != std::string::npos || name.starts_with("vst");
    const bool isSingle = name.find("broadcast") != std::string::npos || name.find("load1") != std::string::npos ||
                          name.ends_with("_ss") || name.ends_with("_sd") || name.find("_dup") != std::string::npos;
    const bool onlyFills = isAmong(name, {"fill", "fill_n", "iota", "generate", "memset"});
    const bool rearranges = isAmong(name, {"sort", "stable_sort", "reverse", "rotate", "nth_element", "partition"});
    const bool hasTarget = isAmong(name, {"copy", "copy_n", "transform", "partial_sum", "inclusive_scan",
                                          "exclusive_scan", "reverse_copy", "merge", "copy_if", "move"});
    const double elements = isCounted ? values[1].high
                            : isRange ? (values[1].high - values[0].low) / std::max(1.0, node.parts[0].pointeeBytes)
                                      : 1;
    std::size_t last = 0;
    for (std::size_t at = 0; at < values.size(); ++at) {
        last = node.parts[at].pointeeBytes > 0 ? at : last;
    }
    Value read = onlyFills ? values[isMem ? 1 : values.size() - 1] : Value::nothing();
    for (const bool writing : {false, true}) {
        for (std::size_t at = 0; at < values.size(); ++at) {
            const Node& part = node.parts[at];
            const bool isKnown = isMem || isCounted || isRange || loads || stores || isSingle;
            const bool isWritten = isMem     ? at == 0 && !isAmong(name, {"memcmp"})
                                   : isKnown ? stores || onlyFills || rearranges || (hasTarget && at == last)
                                             : !part.pointsToConst;
            const double bytes = isMem             ? values[2].high
                                 : isSingle        ? part.pointeeBytes
                                 : loads || stores ? std::max(vectorBytes, part.pointeeBytes)
                                 : isKnown         ? elements * part.pointeeBytes
                                                   : HUGE_VAL;
            if (part.pointeeBytes == 0 || (isRange && at == 1) || bytes <= 0) {
                continue;
            }
            if (writing && isWritten) {
                store(values[at], bytes,
                      read.isNothing() || !(isMem || onlyFills || name.starts_with("copy")) ? Value() : read);
            } else if (!writing && (!isWritten || rearranges || !isKnown)) {
                read = either(read, load(values[at], bytes));
            }
            trace.work += std::isfinite(bytes) ? bytes / 16 : 0;
        }
    }
    // An algorithm gives a place in its range, or the end of what it wrote.
    if (node.pointeeBytes > 0 && (isRange || isCounted)) {
        const bool givesEnd = hasTarget || onlyFills;
        Value place = values[hasTarget ? last : 0];
        place.high += (elements - (givesEnd ? 0 : 1)) * node.pointeeBytes;
        place.low = givesEnd ? place.high : place.low;
        return place.isNothing() ? Value() : place;
    }
    return {};
}

} // namespace tw::proposal
