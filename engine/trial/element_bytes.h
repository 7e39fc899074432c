#pragma once

#include "engine/base/text.h"
#include "engine/trial/element.h"

#include <cstring>
#include <span>
#include <string>
#include <string_view>

// An own kernel's buffers are kept as bytes, whatever their type.
namespace tw {

template <typename Value>
Value elementAt(std::string_view bytes, std::size_t index) {
    Value value;
    std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
    return value;
}

template <typename Value>
void setElement(std::string& bytes, std::size_t index, Value value) {
    std::memcpy(&bytes[index * sizeof value], &value, sizeof value);
}

inline std::string elementText(ElementType type, std::string_view bytes, std::size_t index) {
    return withElementType(type, [&]<typename Value>(Value) { return concat(elementAt<Value>(bytes, index)); });
}

inline std::string_view viewOf(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace tw
