#include "engine/trial/tensor.h"

#include "engine/trial/element_bytes.h"
#include "engine/trial/half.h"

#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

namespace tw {
namespace {

static_assert(std::endian::native == std::endian::little, "Tensors are copied from files as they are.");

template <typename Number>
Number convertedAt(const Tensor& tensor, std::size_t index) {
    if (isNarrowFloat(tensor.type)) {
        const std::uint32_t bits = elementAt<std::uint16_t>(tensor.bytes, index);
        return static_cast<Number>(tensor.type == ElementType::F16 ? fromHalf(bits) : std::bit_cast<float>(bits << 16));
    }
    return withElementType(
        tensor.type, [&]<typename Value>(Value) { return static_cast<Number>(elementAt<Value>(tensor.bytes, index)); });
}

} // namespace

std::size_t TensorType::elements() const {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

double Tensor::at(std::size_t index) const {
    return convertedAt<double>(*this, index);
}

std::int64_t Tensor::integerAt(std::size_t index) const {
    return convertedAt<std::int64_t>(*this, index);
}

std::vector<float> Tensor::floats() const {
    std::vector<float> values(size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = convertedAt<float>(*this, index);
    }
    return values;
}

Tensor tensorOfFloats(const TensorType& type, std::span<const float> values) {
    Tensor tensor{type, std::string(values.size() * bytesOf(type.type), '\0')};
    const auto setAll = [&](const auto& convert) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            setElement(tensor.bytes, index, convert(values[index]));
        }
    };
    if (isNarrowFloat(type.type)) {
        setAll(type.type == ElementType::F16 ? toHalf : toBrainFloat);
    } else {
        withElementType(type.type, [&]<typename Number>(Number) {
            setAll([](float value) { return static_cast<Number>(value); });
        });
    }
    return tensor;
}

void Tensor::appendReal(double value) {
    appendBits(type == ElementType::F64 ? std::bit_cast<std::uint64_t>(value)
                                        : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
}

void Tensor::appendBits(std::uint64_t bits) {
    bits = type == ElementType::Bool && bits != 0 ? 1 : bits;
    bytes.append(reinterpret_cast<const char*>(&bits), bytesOf(type));
}

} // namespace tw
