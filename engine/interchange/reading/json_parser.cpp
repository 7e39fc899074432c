#include "engine/interchange/reading/json_parser.h"

#include "engine/base/text.h"
#include "engine/interchange/reading/log_text.h"

#include <algorithm>

namespace tw {
namespace {

/// Python's JSON as standard JSON.
std::string standardised(std::string_view text) {
    constexpr std::size_t digitsThatFit = 18;
    std::string result;
    while (!text.empty()) {
        const std::size_t length = text.front() == '"' ? endOfValue(text, 0).value_or(npos)
                                                       : std::max<std::size_t>(1, text.find_first_of("\"[]{},: \t\n"));
        const std::string_view word = text.substr(0, length);
        const bool nonFinite = word == "NaN" || word == "Infinity" || word == "-Infinity";
        result += nonFinite ? "null" : word;
        result += word.size() > digitsThatFit && word.find_first_not_of("0123456789") == npos ? ".0" : "";
        text.remove_prefix(word.size());
    }
    return result;
}

} // namespace

JsonParser::JsonParser() {
    // Printing a value recurses, so its depth has to be bounded.
    constexpr std::size_t deepest = 64;
    constexpr std::size_t firstCapacity = 4096;
    if (parser_.allocate(firstCapacity, deepest) != simdjson::SUCCESS) {
        throw std::bad_alloc();
    }
}

std::optional<JsonValue> JsonParser::parse(std::string_view text) {
    JsonValue value;
    const simdjson::error_code error = parser_.parse(text.data(), text.size()).get(value);
    if (error == simdjson::SUCCESS) {
        return value;
    }
    if (error == simdjson::MEMALLOC) {
        throw std::bad_alloc();
    }
    const std::string standard = standardised(text);
    const bool valid = parser_.parse(standard.data(), standard.size()).get(value) == simdjson::SUCCESS;
    return valid ? std::optional(value) : std::nullopt;
}

std::optional<JsonValue> memberOf(JsonValue object, std::string_view key) {
    JsonValue member;
    return object[key].get(member) == simdjson::SUCCESS ? std::optional(member) : std::nullopt;
}

std::string_view textIn(JsonValue object, std::string_view key) {
    std::string_view text;
    return object[key].get(text) == simdjson::SUCCESS ? trimmed(text) : std::string_view();
}

} // namespace tw
