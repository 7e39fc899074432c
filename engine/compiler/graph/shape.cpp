#include "engine/compiler/graph/shape.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace tw::graph {

ElementType typeNumbered(std::int64_t number) {
    using enum ElementType;
    constexpr std::array types = {Unknown, F32,       U8,         I8,   U16, I16, I32, I64, String, Bool, F16, F64, U32,
                                  U64,     Complex64, Complex128, BF16, F8,  F8,  F8,  F8,  U4,     I4,   F4,  F8};
    return number >= 0 && number < std::ssize(types) ? types.at(number) : Other;
}

std::int64_t numberOf(ElementType type) {
    std::int64_t number = 0;
    while (typeNumbered(number) != type) {
        ++number;
    }
    return number;
}

std::int64_t elementsOf(std::span<const std::int64_t> shape) {
    std::int64_t product = 1;
    for (const std::int64_t size : shape) {
        product = size > 0 && product > maxElements / size ? maxElements + 1 : product * size;
    }
    return product;
}

Size elementsOf(std::span<const Size> shape) {
    if (elementsOf(largestSizes(shape)) > maxElements) {
        return maxElements + 1;
    }
    return std::accumulate(shape.begin(), shape.end(), Size(1), std::multiplies<>());
}

bool isFixed(const Shape& shape) {
    return std::ranges::all_of(shape, [](const Size& size) { return size.known().has_value(); });
}

Integers fixedSizes(const Shape& shape) {
    return transformed(shape, &Size::fixed);
}

Integers largestSizes(std::span<const Size> shape) {
    return transformed(shape, &Size::most);
}

bool isSane(const Integers& shape) {
    Integers filled = shape;
    std::erase(filled, 0);
    return shape.size() <= maxRank && std::all_of(shape.begin(), shape.end(), [](auto size) { return size >= 0; }) &&
           elementsOf(filled) <= maxElements;
}

std::string textOf(const Shape& shape) {
    const auto asFactor = [&](const Size& size) {
        return shape.size() > 1 && size.summands().size() > 1 ? concat('(', size.text(), ')') : size.text();
    };
    const std::string text =
        join(std::span(shape).first(std::min(shape.size(), maxRank)), isFixed(shape) ? "x" : " x ", asFactor);
    return shape.empty() ? "scalar" : concat(text, shape.size() > maxRank ? "x..." : "");
}

std::string textOf(const Integers& shape) {
    return textOf(shapeOf(shape));
}

Shape joined(std::span<const Size> first, const Shape& then) {
    Shape shape(first.begin(), first.end());
    shape.insert(shape.end(), then.begin(), then.end());
    return shape;
}

} // namespace tw::graph
