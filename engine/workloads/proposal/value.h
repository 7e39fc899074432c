#pragma once

#include "engine/trial/element.h"

#include <clang-c/Index.h>

#include <cmath>
#include <cstdint>
#include <optional>

namespace tw::proposal {

/// All that a number may be; or, for a pointer, how many bytes into its target.
struct Value {
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
    /// The slot that it points into, or -1.
    int target = -1;
    /// Whether it is an element of one buffer, and nothing more.
    bool isRaw = false;
    /// A bit for each buffer whose contents have a part in it.
    std::uint64_t sources = 0;

    static Value of(double number) { return {number, number}; }
    /// What has not been set.
    static Value nothing() { return {HUGE_VAL, -HUGE_VAL}; }
    bool isNothing() const { return low > high; }
    bool isKnown() const { return low == high; }
    bool mayBeTrue() const { return low != 0 || high != 0 || target >= 0; }
    bool mayBeFalse() const { return target < 0 && (isNothing() || (low <= 0 && high >= 0)); }
    bool operator==(const Value&) const = default;
};

/// What may be either.
Value either(const Value& one, const Value& other);
/// A comparison gives 0, 1 or both.
Value computed(CXBinaryOperatorKind operation, Value left, Value right, bool isWhole);
/// Whatever does not fit may become any value of the type.
Value converted(Value value, std::optional<ElementType> type);
/// From the least to the greatest.
Value valuesOf(ElementType type);

} // namespace tw::proposal
