#pragma once

#include "engine/task/target.h"

#include <filesystem>
#include <functional>
#include <optional>

namespace tw {

/// Which model of a study to compile, and with whose winners.
struct ModelChoice {
    std::filesystem::path study;
    /// Where the model is now, or another with the same layers. Empty for the one that the study names.
    std::filesystem::path model;
    /// By default, the latest run's.
    std::optional<int> threads;
    /// By default, the one that the winners were timed on.
    std::optional<Target> target;
    /// Asked many times a second. Once it says so, the work ends with the WorkError "cancelled".
    std::function<bool()> cancelled;
};

} // namespace tw
