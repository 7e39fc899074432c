#include "engine/trial/messages/bounded_log.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tw {
namespace {

/// The length of the character that the bytes begin with, or 0 if they begin with none.
std::size_t characterLength(std::string_view bytes) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    if (lead < 0x80) {
        return lead == 0 ? 0 : 1;
    }
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > bytes.size()) {
        return 0;
    }
    unsigned code = lead & (0x7fU >> length);
    for (const char byte : bytes.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (byte & 0x3f);
    }
    constexpr std::array<unsigned, 5> smallestOfLength = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < smallestOfLength[length] || code > 0x10ffff || surrogate ? 0 : length;
}

} // namespace

void BoundedLog::append(std::string_view bytes) {
    const std::size_t forHead = std::min(bytes.size(), keptBytes - head_.size());
    head_ += bytes.substr(0, forHead);
    tail_ += bytes.substr(forHead);
    if (tail_.size() > keptBytes) {
        cutBytes_ += tail_.size() - keptBytes;
        tail_.erase(0, tail_.size() - keptBytes);
    }
}

std::string BoundedLog::take() {
    const std::string mark = cutBytes_ > 0 ? concat("\n[... ", cutBytes_, " bytes cut ...]\n") : "";
    std::string text = validText(head_ + mark + tail_);
    *this = {};
    return text;
}

std::string validText(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    while (!bytes.empty()) {
        const std::size_t length = characterLength(bytes);
        const auto lead = static_cast<unsigned char>(bytes[0]);
        if (length > 0) {
            text += bytes.substr(0, length);
        } else {
            text += concat("\\x", digits[lead / 16], digits[lead % 16]);
        }
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::string lastLinesOf(std::string_view log, std::size_t mostBytes) {
    if (log.size() > mostBytes) {
        log.remove_prefix(log.size() - mostBytes);
        log.remove_prefix(log.find('\n') < log.size() - 1 ? log.find('\n') + 1 : 0);
    }
    return validText(log);
}

std::string boundedText(std::string_view log) {
    BoundedLog cut;
    cut.append(log);
    return log.size() > 3 * BoundedLog::keptBytes ? cut.take() : validText(log);
}

} // namespace tw
