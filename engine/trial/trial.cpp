#include "engine/trial/trial.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

// In the order of their enums.
constexpr std::array statusNames = {"ok",    "invalid_config", "build_error",   "build_timeout", "load_error",
                                    "crash", "run_timeout",    "out_of_memory", "wrong_result",  "failed"};
constexpr std::array phaseNames = {"schedule", "compile", "link", "load", "check", "time"};

template <typename Enum, typename Names>
std::optional<Enum> named(const Names& names, std::string_view name) {
    const auto found = std::find(names.begin(), names.end(), name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

} // namespace

std::string_view nameOf(Status status) {
    return statusNames.at(static_cast<std::size_t>(status));
}

std::string_view nameOf(Phase phase) {
    return phaseNames.at(static_cast<std::size_t>(phase));
}

std::string buildTimeoutText(double limitSeconds) {
    return concat("The build took longer than its limit of ", limitSeconds, " s; raise it with --build-timeout.");
}

std::vector<Status> allStatuses() {
    std::vector<Status> statuses;
    statuses.reserve(statusNames.size());
    for (std::size_t index = 0; index < statusNames.size(); ++index) {
        statuses.push_back(static_cast<Status>(index));
    }
    return statuses;
}

std::optional<Status> statusNamed(std::string_view name) {
    return named<Status>(statusNames, name);
}

std::optional<Phase> phaseNamed(std::string_view name) {
    return named<Phase>(phaseNames, name);
}

} // namespace tw
