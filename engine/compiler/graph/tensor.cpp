#include "engine/compiler/graph/tensor.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>

namespace tw::graph {
namespace {

template <typename Element>
std::vector<Element> readStrided(const std::vector<Element>& source, const Shape& shape, const Integers& strides,
                                 std::int64_t offset) {
    std::vector<Element> result(elementsOf(shape));
    Integers position(shape.size());
    for (Element& element : result) {
        element = source[offset];
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            offset += strides[axis];
            if (++position[axis] < shape[axis]) {
                break;
            }
            offset -= strides[axis] * shape[axis];
            position[axis] = 0;
        }
    }
    return result;
}

} // namespace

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
    std::string text;
    for (std::size_t axis = 0; axis < std::min(shape.size(), maxRank); ++axis) {
        text += concat(axis == 0 ? "" : "x", shape[axis]);
    }
    return shape.empty() ? "scalar" : concat(text, shape.size() > maxRank ? "x..." : "");
}

Integers stridesOf(const Shape& shape) {
    Integers strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;) {
        strides[axis - 1] = strides[axis] * shape[axis];
    }
    return strides;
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

double Tensor::at(std::size_t index) const {
    if (isFloat(type)) {
        return type == ElementType::F64 ? doubles[index] : floats[index];
    }
    return type == ElementType::U64 ? static_cast<double>(static_cast<std::uint64_t>(integers[index]))
                                    : static_cast<double>(integers[index]);
}

void appendReal(Tensor& tensor, double value) {
    if (tensor.type == ElementType::F64) {
        tensor.doubles.push_back(value);
    } else {
        tensor.floats.push_back(static_cast<float>(value));
    }
}

std::vector<float> floatsOf(Tensor tensor) {
    std::vector<float> floats = std::move(tensor.floats);
    for (const double value : tensor.doubles) {
        floats.push_back(static_cast<float>(value));
    }
    for (const std::int64_t value : tensor.integers) {
        floats.push_back(tensor.type == ElementType::U64 ? static_cast<float>(static_cast<std::uint64_t>(value))
                                                         : static_cast<float>(value));
    }
    return floats;
}

Tensor strided(const Tensor& source, const Shape& shape, const Integers& strides, std::int64_t offset) {
    Tensor result{source.type, shape};
    withListFor(source.type, [&](auto list) { result.*list = readStrided(source.*list, shape, strides, offset); });
    return result;
}

Tensor stretched(const Tensor& source, const Shape& shape) {
    Integers strides = stridesOf(source.shape);
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        strides[axis] = source.shape[axis] == 1 ? 0 : strides[axis];
    }
    strides.insert(strides.begin(), shape.size() - strides.size(), 0);
    return strided(source, shape, strides);
}

std::int64_t wrapped(std::int64_t value, ElementType type) {
    if (type == ElementType::Bool) {
        return value != 0 ? 1 : 0;
    }
    return withElementType(type,
                           [&]<typename Held>(Held) { return static_cast<std::int64_t>(static_cast<Held>(value)); });
}

} // namespace tw::graph
