#pragma once

#include "engine/trial/element.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tw {

struct TensorType {
    ElementType type = ElementType::F32;
    /// Empty for a single value.
    std::vector<std::int64_t> shape;

    std::size_t elements() const;
};

/// Values in memory, of a type that is computed with.
struct Tensor : TensorType {
    /// Row-major and little-endian.
    std::string bytes;

    /// The elements that it holds so far.
    std::size_t size() const { return bytes.empty() ? 0 : bytes.size() / bytesOf(type); }
    double at(std::size_t index) const;
    /// For an integer type. A uint64 keeps its bits.
    std::int64_t integerAt(std::size_t index) const;
    /// Converted from whatever type it has.
    std::vector<float> floats() const;

    /// For float32, which rounds the value, and float64.
    void appendReal(double value);
    /// Appends the element that has these lowest bits, so an integer wraps around.
    void appendBits(std::uint64_t bits);
};

/// The values must be whole for an integer type, and are rounded for a narrow float.
Tensor tensorOfFloats(const TensorType& type, std::span<const float> values);

/// The type must be that of the values.
template <typename Value>
Tensor tensorOf(const TensorType& type, const std::vector<Value>& values) {
    return {type, std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value))};
}

} // namespace tw
