#pragma once

#include "engine/base/text.h"
#include "engine/trial/space.h"

#include <nlohmann/json.hpp>

// How values are written in the study's columns.
namespace tw {

/// An empty object in place of JSON that is nested deeper than any of ours. The JSON library recurses when it copies or
/// prints a value, and a study may come from anyone.
std::string shallowJson(std::string text);

template <typename Value>
std::string columnOf(const Value& value) {
    return jsonText(nlohmann::json(value));
}

/// These are written without a JSON tree: an import writes a million of each.
std::string columnOf(const Config& config);
std::string columnOf(const std::vector<double>& values);

/// Appends the text as a JSON string.
void appendQuoted(std::string& json, std::string_view text);

/// What cannot be read comes back empty.
template <typename Value>
Value fromColumn(std::string_view text) {
    try {
        return nlohmann::json::parse(shallowJson(std::string(text))).get<Value>();
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

template <>
Config fromColumn<Config>(std::string_view text);

double unixTimeNow();

} // namespace tw
