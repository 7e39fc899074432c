#pragma once

#include <simdjson.h>

#include <optional>
#include <string_view>

namespace tw {

using JsonValue = simdjson::dom::element;
using JsonArray = simdjson::dom::array;
using JsonObject = simdjson::dom::object;

/// Reads JSON as Python writes it too: with NaN and Infinity, which become null, and integers of any size.
class JsonParser {
public:
    JsonParser();

    /// Nothing if it is not valid. A value lasts until the next call.
    std::optional<JsonValue> parse(std::string_view text);

private:
    simdjson::dom::parser parser_;
};

/// Nothing if the value is no object, or lacks the key.
std::optional<JsonValue> memberOf(JsonValue object, std::string_view key);

/// Empty unless the member is there and is text.
std::string_view textIn(JsonValue object, std::string_view key);

} // namespace tw
