#pragma once

#include "engine/compiler/model.h"
#include "engine/trial/target.h"
#include "engine/workloads/library.h"

#include <filesystem>
#include <functional>
#include <optional>

namespace tw {

/// Which model of a study to compile, and with whose winners.
struct ModelChoice {
    /// It can be empty if the model is given: every task then has its baseline.
    std::filesystem::path study;
    /// Where the model is now, or another with the same layers. Empty for the one that the study names.
    std::filesystem::path model;
    /// By default, the latest run's.
    std::optional<int> threads;
    /// By default, the one that the winners were timed on.
    std::optional<Target> target;
    /// Asked many times a second. Once it says so, the work ends with the WorkError "cancelled".
    std::function<bool()> cancelled;
    /// If there are any, they replace the sizes that the model was tuned with.
    ModelOptions sizes;
    /// They take the place of their tasks' winners.
    std::vector<Pick> chosen;
    /// A single size that lies in a range that the model was tuned with leaves that range open.
    bool keepsRanges = false;
    /// The number of a mix of precisions. By default, the one that the latest run tuned, if it lowered any.
    std::optional<std::int64_t> mix;
    /// Only their winners count. Empty for any.
    std::vector<std::string> devices;
    bool allowsBlas = true;
};

} // namespace tw
