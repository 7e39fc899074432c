#pragma once

#include "engine/trial/element.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tw::graph {

/// The type that has this number in ONNX.
ElementType typeNumbered(std::int64_t number);

using Integers = std::vector<std::int64_t>;
using Shape = Integers;

/// No tensor of a graph is larger, which keeps arithmetic on sizes far from overflow.
constexpr std::int64_t maxElements = std::int64_t{1} << 40;
constexpr std::size_t maxRank = 32;

/// The product of sizes that are not negative; maxElements + 1 if it is larger than maxElements.
std::int64_t elementsOf(std::span<const std::int64_t> shape);

/// Whether no size is negative and the limits above hold, also without the sizes that are zero.
bool isSane(const Shape& shape);

/// Such as "1x3x224x224", or "scalar".
std::string textOf(const Shape& shape);

/// Row-major, in elements.
Integers stridesOf(const Shape& shape);

/// The shape that both stretch to by NumPy's rules, if there is one.
std::optional<Shape> broadcast(const Shape& left, const Shape& right);

/// Values in memory, in one of three lists: float64 as itself, other floating types as float32, and the rest as int64.
struct Tensor {
    ElementType type = ElementType::F32;
    Shape shape;
    std::vector<float> floats;
    /// A uint64 keeps its bits.
    Integers integers;
    std::vector<double> doubles;

    std::size_t size() const { return floats.size() + integers.size() + doubles.size(); }
    double at(std::size_t index) const;
};

/// Calls the function with the member of Tensor that holds the type's elements.
template <typename Function>
void withListFor(ElementType type, const Function& function) {
    if (type == ElementType::F64) {
        function(&Tensor::doubles);
    } else if (isFloat(type)) {
        function(&Tensor::floats);
    } else {
        function(&Tensor::integers);
    }
}

/// For a tensor of a floating type, which rounds the value.
void appendReal(Tensor& tensor, double value);

/// The elements, each rounded to float32.
std::vector<float> floatsOf(Tensor tensor);

/// The tensor whose element (i, j, ...) is the source's element offset + i * strides[0] + j * strides[1] + ...
Tensor strided(const Tensor& source, const Shape& shape, const Integers& strides, std::int64_t offset = 0);

/// The source, repeated along the axes that it lacks or where it has size 1.
Tensor stretched(const Tensor& source, const Shape& shape);

/// The value as the integer type would hold it.
std::int64_t wrapped(std::int64_t value, ElementType type);

} // namespace tw::graph
