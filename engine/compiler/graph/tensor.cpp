#include "engine/compiler/graph/tensor.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw::graph {
namespace {

struct TypeFacts {
    const char* name;
    int bytes;
};

TypeFacts factsOf(DataType type) {
    static const std::vector<TypeFacts> facts = {
        {"unknown", 0}, {"float32", 4}, {"uint8", 1},     {"int8", 1},       {"uint16", 2},   {"int16", 2},
        {"int32", 4},   {"int64", 8},   {"string", 0},    {"bool", 1},       {"float16", 2},  {"float64", 8},
        {"uint32", 4},  {"uint64", 8},  {"complex64", 0}, {"complex128", 0}, {"bfloat16", 2}, {"float8", 0},
        {"float8", 0},  {"float8", 0},  {"float8", 0},    {"uint4", 0},      {"int4", 0},     {"float4", 0}};
    const auto index = static_cast<std::size_t>(type);
    return index < facts.size() ? facts[index] : TypeFacts{nullptr, 0};
}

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

std::string nameOf(DataType type) {
    const char* name = factsOf(type).name;
    return name != nullptr ? name : concat("ONNX type ", static_cast<int>(type));
}

bool isFloating(DataType type) {
    return type == DataType::Float32 || type == DataType::Float16 || type == DataType::Float64 ||
           type == DataType::BFloat16;
}

int bytesOf(DataType type) {
    return factsOf(type).bytes;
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
    if (isFloating(type)) {
        return type == DataType::Float64 ? doubles[index] : floats[index];
    }
    return type == DataType::UInt64 ? static_cast<double>(static_cast<std::uint64_t>(integers[index]))
                                    : static_cast<double>(integers[index]);
}

void appendReal(Tensor& tensor, double value) {
    if (tensor.type == DataType::Float64) {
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
        floats.push_back(tensor.type == DataType::UInt64 ? static_cast<float>(static_cast<std::uint64_t>(value))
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

std::int64_t wrapped(std::int64_t value, DataType type) {
    switch (type) {
    case DataType::Bool:
        return value != 0 ? 1 : 0;
    case DataType::UInt8:
        return static_cast<std::uint8_t>(value);
    case DataType::Int8:
        return static_cast<std::int8_t>(value);
    case DataType::UInt16:
        return static_cast<std::uint16_t>(value);
    case DataType::Int16:
        return static_cast<std::int16_t>(value);
    case DataType::UInt32:
        return static_cast<std::uint32_t>(value);
    case DataType::Int32:
        return static_cast<std::int32_t>(value);
    default:
        return value;
    }
}

} // namespace tw::graph
