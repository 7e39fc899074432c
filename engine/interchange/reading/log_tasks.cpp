// How a log's tasks are named and told apart.
#include "engine/base/text.h"
#include "engine/interchange/reading/record_reader.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace tw {
namespace {

std::string idOf(std::string_view name, std::string_view identity) {
    constexpr std::size_t longestStem = 40;
    constexpr std::size_t hashDigits = 8;
    std::string id;
    for (const char lower : lowerCase(name.substr(0, longestStem))) {
        id += (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') ? lower : '_';
    }
    return concat(id, "_", shortHash(identity).substr(0, hashDigits));
}

/// Tools that know only one kind of number write a size as 8.0.
std::string canonicalText(std::string_view arguments) {
    const auto makeWhole = [](int /*depth*/, nlohmann::json::parse_event_t /*event*/, nlohmann::json& value) {
        const double number = value.is_number_float() ? value.get<double>() : HUGE_VAL;
        if (std::abs(number) <= 0x1p53 && std::floor(number) == number) {
            value = static_cast<std::int64_t>(number);
        }
        return true;
    };
    return nlohmann::json::parse(arguments, makeWhole, false).dump();
}

/// A tensor reads as "float32[1,3,224,224]".
std::string argumentText(const nlohmann::json& argument) {
    if (argument.is_array() && argument.size() > 2 && argument[0] == "TENSOR") {
        const std::size_t type = argument[1].is_string() ? 1 : 2;
        return argumentText(argument[type]) + argument[3 - type].dump();
    }
    return argument.is_string() ? argument.get<std::string>() : argument.dump();
}

} // namespace

const LogTask& RecordReader::taskNamed(std::string_view name, std::string_view arguments, std::string_view target,
                                       const std::function<void(LogTask&)>& describe) {
    key_.assign(name).append("\n").append(arguments).append("\n").append(target);
    if (const auto found = tasks_.find(key_); found != tasks_.end()) {
        return found->second;
    }
    LogTask task{.format = format_,
                 .name = std::string(name),
                 .arguments = canonicalText(arguments),
                 .target = std::string(target)};
    task.id = idOf(name, concat(name, "\n", task.arguments, "\n", target));
    if (describe) {
        describe(task);
    }
    return tasks_.emplace(key_, std::move(task)).first->second;
}

Task studyTaskOf(const LogTask& task) {
    const std::string name = task.name.empty() ? "kernel" : task.name;
    std::string spec = name;
    for (const nlohmann::json& argument : nlohmann::json::parse(task.arguments, nullptr, false)) {
        spec += " " + argumentText(argument);
    }
    return {.id = idOf(name, spec), .spec = spec, .flop = task.flop};
}

} // namespace tw
