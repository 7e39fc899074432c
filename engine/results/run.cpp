#include "engine/results/run.h"

#include "engine/base/text.h"
#include "engine/trial/blas.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>

namespace tw {
namespace {

constexpr std::string_view blasMark = "BLAS: ";

} // namespace

std::string restrictionsFor(bool winograd, const std::string& blas) {
    return concat(winograd ? "" : "no-winograd", winograd || blas.empty() ? "" : ", ", blas.empty() ? "" : blasMark,
                  blas);
}

std::string RunConditions::blas() const {
    const std::size_t mark = restrictions.find(blasMark);
    const std::string name = mark == std::string::npos ? "" : restrictions.substr(mark + blasMark.size());
    return isBlasName(name) ? name : ""; // A study may come from anyone.
}

std::string_view nameOf(RunState state) {
    constexpr std::array names = {"running", "finished", "stopped", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

std::string toolName(const RunConditions& conditions) {
    // A format is shown by its name. These are stored under another spelling.
    const std::map<std::string, std::string> names = {{"autotvm", "AutoTVM"},
                                                      {"metaschedule", "MetaSchedule"},
                                                      {"kernel_tuner", "Kernel Tuner"},
                                                      {"t4", "T4"},
                                                      {"ktt", "KTT"}};
    const std::string format = conditions.generator.substr(conditions.generator.find(':') + 1);
    const auto found = names.find(format);
    return found == names.end() ? format : found->second;
}

std::optional<double> machineNumber(const Run& run, const char* key) {
    const auto json = nlohmann::json::parse(run.machine, nullptr, false);
    const auto found = json.find(key);
    return found != json.end() && found->is_number() && *found > 0 ? std::optional(found->get<double>()) : std::nullopt;
}

std::vector<Run> latestFirst(std::vector<Run> runs) {
    // A merge adds older runs after newer ones, and names another machine's after its CPU.
    std::ranges::sort(runs, std::greater(), [](const Run& run) {
        const RunConditions& conditions = run.conditions;
        return std::tuple(!conditions.imported(), !conditions.device.starts_with(conditions.cpu + " ("), run.startedAt,
                          run.id);
    });
    return runs;
}

std::optional<Run> latestRun(const std::vector<Run>& runs) {
    return runs.empty() ? std::nullopt : std::optional(latestFirst(runs).front());
}

std::vector<RunConditions> conditionsOf(const std::vector<Run>& runs) {
    std::vector<RunConditions> distinct;
    for (const Run& run : runs) {
        if (std::ranges::count(distinct, run.conditions) == 0) {
            distinct.push_back(run.conditions);
        }
    }
    return distinct;
}

std::vector<RunConditions> nearestTo(const Destination& destination, std::vector<RunConditions> conditions) {
    std::erase_if(conditions, [&](const RunConditions& one) {
        return one.imported() || one.threads != destination.threads.value_or(one.threads);
    });
    if (conditions.empty()) {
        return {};
    }
    const int threads = conditions.front().threads;
    const std::string device = destination.device.value_or(conditions.front().device);
    const std::vector<RunConditions> given = conditions;
    std::ranges::sort(conditions, {}, [&](const RunConditions& one) {
        const Target target = destination.target.value_or(one.target);
        return std::tuple(one.target.isa != target.isa, destination.device && one.device != device,
                          one.threads != threads, one.target.os != target.os, one.device != device,
                          std::ranges::find(given, one));
    });
    return conditions;
}

} // namespace tw
