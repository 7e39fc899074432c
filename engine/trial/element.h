#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tw {

/// What a tensor, a buffer or a scalar holds.
enum class ElementType {
    // Those that C has too.
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    // Only in models.
    Bool,
    F16,
    BF16,
    // Carried along in a model, but never computed with.
    F8,
    F4,
    I4,
    U4,
    Complex64,
    Complex128,
    String,
    Other,
    Unknown,
};

/// Calls `use` with a zero of the C++ type, which it must have.
template <typename Use>
decltype(auto) withElementType(ElementType type, Use&& use) {
    switch (type) {
    case ElementType::F32:
        return use(float{});
    case ElementType::F64:
        return use(double{});
    case ElementType::I8:
        return use(std::int8_t{});
    case ElementType::I16:
        return use(std::int16_t{});
    case ElementType::I32:
        return use(std::int32_t{});
    case ElementType::I64:
        return use(std::int64_t{});
    case ElementType::U8:
    case ElementType::Bool:
        return use(std::uint8_t{});
    case ElementType::U16:
        return use(std::uint16_t{});
    case ElementType::U32:
        return use(std::uint32_t{});
    default:
        return use(std::uint64_t{});
    }
}

/// Zero for a type that is never computed with.
std::size_t bytesOf(ElementType type);
bool isFloat(ElementType type);
inline bool isNarrowFloat(ElementType type) {
    return type == ElementType::F16 || type == ElementType::BF16;
}

/// As kernel files spell it: "f32".
std::string nameOf(ElementType type);
/// As NumPy and the users of models do: "float32".
std::string longNameOf(ElementType type);

/// The short names of the types that C has, in the order of the enum.
std::vector<std::string> elementTypeNames();

} // namespace tw
