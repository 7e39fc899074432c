#include "engine/interchange/json_member.h"

#include "engine/interchange/log_reading.h"
#include "engine/interchange/log_text.h"

namespace tw {

std::optional<Member> memberAt(std::string_view text, std::size_t start) {
    if (text[start] != '"') {
        throw DamagedRecord("it is not an entry");
    }
    const std::optional<std::size_t> keyEnd = endOfValue(text, start);
    const std::optional<std::size_t> colon = keyEnd ? afterFiller(text, *keyEnd) : std::nullopt;
    if (colon && text[*colon] != ':') {
        throw DamagedRecord("it is not an entry");
    }
    const std::optional<std::size_t> value = colon ? afterFiller(text, *colon + 1) : std::nullopt;
    return value ? std::optional(Member{text.substr(start + 1, *keyEnd - start - 2), *value}) : std::nullopt;
}

} // namespace tw
