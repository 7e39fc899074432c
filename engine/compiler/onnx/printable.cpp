#include "engine/compiler/onnx/printable.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tw::graph {
namespace {

/// The length of the printable UTF-8 character that the text starts with, or zero.
std::size_t characterLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = std::countl_one(lead);
    if (length == 0) {
        return lead >= ' ' && lead != 0x7f ? 1 : 0;
    }
    if (length == 1 || length > std::min<std::size_t>(4, text.size())) {
        return 0;
    }
    std::uint32_t code = lead & (0x7fU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (next & 0x3f);
    }
    const std::uint32_t smallest = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
    return code >= smallest && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

} // namespace

std::string printable(std::string_view text) {
    constexpr std::size_t longest = 1000;
    std::string result;
    while (!text.empty() && result.size() < longest) {
        const std::size_t length = characterLength(text);
        result += length == 0 ? "?" : text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

} // namespace tw::graph
