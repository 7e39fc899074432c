#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// What a buffer or a scalar holds.
enum class ElementType { F32, F64, I8, I16, I32, I64, U8, U16, U32, U64 };

/// Calls `use` with a zero of the C++ type.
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
        return use(std::uint8_t{});
    case ElementType::U16:
        return use(std::uint16_t{});
    case ElementType::U32:
        return use(std::uint32_t{});
    case ElementType::U64:
        break;
    }
    return use(std::uint64_t{});
}

inline std::size_t bytesOf(ElementType type) {
    return withElementType(type, [](auto zero) { return sizeof zero; });
}

inline bool isFloat(ElementType type) {
    return type == ElementType::F32 || type == ElementType::F64;
}

/// Such as "f32" or "u8", in the order of the enum.
const std::vector<std::string>& elementTypeNames();
const std::string& nameOf(ElementType type);
std::optional<ElementType> elementTypeNamed(std::string_view name);

} // namespace tw
