#include "engine/study/columns.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace tw {
namespace {

constexpr std::size_t usualItemBytes = 24;

} // namespace

void appendQuoted(std::string& json, std::string_view text) {
    const auto isPlain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
    if (std::all_of(text.begin(), text.end(), isPlain)) {
        json.append(1, '"').append(text).append(1, '"');
    } else {
        json += columnOf(std::string(text));
    }
}

std::string columnOf(const Config& config) {
    std::string json = "{";
    json.reserve(config.size() * usualItemBytes);
    for (const auto& [name, value] : config) {
        json += json.size() > 1 ? "," : "";
        appendQuoted(json, name);
        json += ':';
        if (const auto* text = std::get_if<std::string>(&value)) {
            appendQuoted(json, *text);
        } else if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            json += std::to_string(*whole);
        } else {
            json += columnOf(std::get<double>(value));
        }
    }
    return json += '}';
}

template <>
Config fromColumn<Config>(std::string_view text) {
    const auto json = nlohmann::ordered_json::parse(shallowJson(std::string(text)), nullptr, false);
    Config config;
    for (const auto& item : json.items()) {
        const auto& value = item.value();
        if (!value.is_number() && !value.is_string()) {
            return {};
        }
        config.emplace_back(item.key(), value.is_number_integer() ? KnobValue(value.get<std::int64_t>())
                                        : value.is_number()       ? KnobValue(value.get<double>())
                                                                  : KnobValue(value.get<std::string>()));
    }
    return config;
}

std::string columnOf(const std::vector<double>& values) {
    std::string json = "[";
    json.reserve(values.size() * usualItemBytes);
    for (const double value : values) {
        json += json.size() > 1 ? "," : "";
        json += std::isfinite(value) ? numberText(value) : "null";
    }
    return json += ']';
}

std::string shallowJson(std::string text) {
    constexpr int deepest = 64;
    if (std::ranges::count(text, '[') + std::ranges::count(text, '{') <= deepest) {
        return text;
    }
    bool deep = false;
    const auto noteDepth = [&](int depth, nlohmann::json::parse_event_t /*event*/, const nlohmann::json& /*parsed*/) {
        deep = deep || depth > deepest;
        return false;
    };
    const auto nothing = nlohmann::json::parse(text, noteDepth, false);
    return deep ? "{}" : std::move(text);
}

double unixTimeNow() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

} // namespace tw
