#include "engine/compiler/graph/shape.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <functional>

namespace tw::graph {

ElementType typeNumbered(std::int64_t number) {
    using enum ElementType;
    constexpr std::array types = {Unknown, F32,       U8,         I8,   U16, I16, I32, I64, String, Bool, F16, F64, U32,
                                  U64,     Complex64, Complex128, BF16, F8,  F8,  F8,  F8,  U4,     I4,   F4,  F8};
    return number >= 0 && number < std::ssize(types) ? types.at(number) : Other;
}

std::int64_t elementsOf(std::span<const std::int64_t> shape) {
    std::int64_t product = 1;
    for (const std::int64_t size : shape) {
        product = size > 0 && product > maxElements / size ? maxElements + 1 : product * size;
    }
    return product;
}

bool isSane(const Shape& shape) {
    Shape filled = shape;
    std::erase(filled, 0);
    return shape.size() <= maxRank && std::all_of(shape.begin(), shape.end(), [](auto size) { return size >= 0; }) &&
           elementsOf(filled) <= maxElements;
}

std::string textOf(const Shape& shape) {
    const std::string text = join(std::span(shape).first(std::min(shape.size(), maxRank)), "x", std::identity());
    return shape.empty() ? "scalar" : concat(text, shape.size() > maxRank ? "x..." : "");
}

std::optional<Shape> broadcast(const Shape& left, const Shape& right) {
    const bool leftIsLonger = left.size() >= right.size();
    Shape result = leftIsLonger ? left : right;
    const Shape& shorter = leftIsLonger ? right : left;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        std::int64_t& size = result[result.size() - shorter.size() + axis];
        if (size == 1) {
            size = shorter[axis];
        } else if (shorter[axis] != 1 && shorter[axis] != size) {
            return std::nullopt;
        }
    }
    return result;
}

} // namespace tw::graph
