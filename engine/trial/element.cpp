#include "engine/trial/element.h"

#include <algorithm>

namespace tw {

const std::vector<std::string>& elementTypeNames() {
    static const std::vector<std::string> names = {"f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"};
    return names;
}

const std::string& nameOf(ElementType type) {
    return elementTypeNames().at(static_cast<std::size_t>(type));
}

std::optional<ElementType> elementTypeNamed(std::string_view name) {
    const std::vector<std::string>& names = elementTypeNames();
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<ElementType>(found - names.begin()));
}

} // namespace tw
