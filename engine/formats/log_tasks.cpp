// How a log's tasks are named and told apart.
#include "engine/formats/log_reading.h"
#include "engine/task/text.h"

#include <nlohmann/json.hpp>

namespace tw {
namespace {

std::string idOf(std::string_view name, std::string_view identity) {
    constexpr std::size_t longestStem = 40;
    constexpr std::size_t hashDigits = 8;
    std::string id;
    for (const char letter : name.substr(0, longestStem)) {
        const char lower = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        id += (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') ? lower : '_';
    }
    return concat(id, "_", shortHash(identity).substr(0, hashDigits));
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

const LogTask& LogTasks::find(LogFormat format, std::string_view name, std::string_view arguments,
                              std::string_view target, const std::function<void(LogTask&)>& describe) {
    key_.assign(name).append("\n").append(arguments).append("\n").append(target);
    if (const auto found = tasks_.find(key_); found != tasks_.end()) {
        return found->second;
    }
    LogTask task{.format = format,
                 .name = std::string(name),
                 .arguments = nlohmann::json::parse(arguments, nullptr, false).dump(),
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
