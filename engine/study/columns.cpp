#include "engine/study/columns.h"

#include "engine/base/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>

namespace tw {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t usualItemBytes = 24;

std::string dumped(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Value, typename Reader>
void readWith(const std::string& text, Value& value, Reader reader) {
    value = {};
    try {
        reader(Json::parse(shallowJson(text)));
    } catch (const Json::exception&) {
        value = {};
    }
}

template <typename Value>
void readPlain(const std::string& text, Value& value) {
    readWith(text, value, [&](const Json& json) { json.get_to(value); });
}

} // namespace

std::string checksumColumnOf(const KernelObject& kernel) {
    return shortHash(concat(kernel.symbol, '\n', kernel.code));
}

std::string targetColumnOf(const RunConditions& conditions) {
    return conditions.imported() ? "" : nameOf(conditions.target);
}

void appendQuoted(std::string& json, std::string_view text) {
    const auto isPlain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
    if (std::all_of(text.begin(), text.end(), isPlain)) {
        json.append(1, '"').append(text).append(1, '"');
    } else {
        json += dumped(std::string(text));
    }
}

// Configs and samples are written without a JSON tree: an import writes a million of each.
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
            json += dumped(std::get<double>(value));
        }
    }
    return json += '}';
}

void readColumn(const std::string& text, Config& config) {
    readWith(text, config, [&](const Json& json) {
        for (const auto& item : json.items()) {
            const Json& value = item.value();
            config.emplace_back(item.key(), value.is_number_integer() ? KnobValue(value.get<std::int64_t>())
                                            : value.is_number()       ? KnobValue(value.get<double>())
                                                                      : KnobValue(value.get<std::string>()));
        }
    });
}

std::string columnOf(const std::vector<SkippedNode>& skipped) {
    Json json = Json::array();
    for (const SkippedNode& node : skipped) {
        json.push_back({{"node", node.node}, {"op", node.op}, {"reason", node.reason}});
    }
    return dumped(json);
}

void readColumn(const std::string& text, std::vector<SkippedNode>& skipped) {
    readWith(text, skipped, [&](const Json& json) {
        for (const Json& node : json) {
            skipped.push_back({node.value("node", ""), node.value("op", ""), node.value("reason", "")});
        }
    });
}

std::string columnOf(const std::map<std::int64_t, std::vector<double>>& values) {
    Json json = Json::object();
    for (const auto& [id, samples] : values) {
        json[std::to_string(id)] = samples;
    }
    return dumped(json);
}

void readColumn(const std::string& text, std::map<std::int64_t, std::vector<double>>& values) {
    readWith(text, values, [&](const Json& json) {
        for (const auto& item : json.items()) {
            item.value().get_to(values[std::strtoll(item.key().c_str(), nullptr, 10)]);
        }
    });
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

void readColumn(const std::string& text, std::vector<double>& values) {
    readPlain(text, values);
}

std::string columnOf(const std::vector<std::int64_t>& values) {
    return dumped(values);
}

void readColumn(const std::string& text, std::vector<std::int64_t>& values) {
    readPlain(text, values);
}

std::string columnOf(const std::vector<std::string>& values) {
    return dumped(values);
}

void readColumn(const std::string& text, std::vector<std::string>& values) {
    readPlain(text, values);
}

std::string columnOf(const std::map<std::string, double>& values) {
    return dumped(values);
}

void readColumn(const std::string& text, std::map<std::string, double>& values) {
    readPlain(text, values);
}

std::string shallowJson(std::string text) {
    constexpr int deepest = 64;
    if (std::ranges::count(text, '[') + std::ranges::count(text, '{') <= deepest) {
        return text;
    }
    bool deep = false;
    const auto noteDepth = [&](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
        deep = deep || depth > deepest;
        return false;
    };
    const Json nothing = Json::parse(text, noteDepth, false);
    return deep ? "{}" : std::move(text);
}

double unixTimeNow() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

} // namespace tw
