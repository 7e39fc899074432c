#pragma once

#include "engine/search/boosted_trees.h"
#include "engine/trial/space.h"
#include "engine/trial/trial.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tw {

/// Learns from many tasks which schedule features make a config fast for its task. For one thread.
class TransferModel {
public:
    /// One result; no time means a failure. Times are compared only within a `group`: one task under one set of
    /// conditions. A second result for the same group and features replaces the first.
    void add(const std::string& group, std::vector<float> features, std::optional<double> seconds);

    /// Adds one task's trials from an earlier study, and returns how many of them are valid in the space.
    int addTrials(const std::string& group, const Space& space, const std::vector<Trial>& trials);

    /// Whether other groups than this one have enough results to guide it.
    bool canGuide(const std::string& group) const;

    /// For each row of features, the expected speed as a fraction of its task's best.
    /// Empty while there are too few results to tell.
    std::vector<float> predict(const std::vector<std::vector<float>>& features);

private:
    /// Speeds, by features.
    using Group = std::map<std::vector<float>, double>;

    std::size_t usableResults(std::size_t mostOfEach = SIZE_MAX) const;
    void fit();

    std::map<std::string, Group> groups_;
    std::optional<BoostedTrees> trees_;
    std::size_t fittedRows_ = 0;
    std::size_t addedSinceFit_ = 0;
};

} // namespace tw
