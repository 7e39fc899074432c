#include "engine/search/transfer_model.h"

#include "engine/base/text.h"
#include "engine/search/speed.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// With fewer results, a group's best says little about what is fast for it.
constexpr std::size_t fewestInGroup = 8;
constexpr std::size_t fewestToPredict = 16;
/// Bounds the time of a fit.
constexpr std::size_t mostSharedRows = 3000;

std::size_t usableIn(const auto& group) {
    return group.size() >= fewestInGroup ? group.size() : 0;
}

} // namespace

std::size_t TransferModel::usableResults(std::size_t mostOfEach) const {
    std::size_t count = 0;
    for (const auto& [name, group] : groups_) {
        count += std::min(mostOfEach, usableIn(group));
    }
    return count;
}

void TransferModel::fit() {
    // The largest number of rows that any group may give, so that small groups are kept whole.
    std::size_t quota = mostSharedRows;
    while (usableResults(quota) > mostSharedRows && quota > fewestInGroup) {
        quota -= quota / 4;
    }
    std::vector<std::vector<float>> rows;
    std::vector<float> labels;
    for (const auto& [name, group] : groups_) {
        const auto features = transformed(group, [](const auto& result) { return &result.first; });
        const std::vector<float> fractions = fractionsOfBest(transformed(group, &Group::value_type::second));
        const std::size_t kept = std::min(quota, usableIn(group));
        for (std::size_t index = 0; index < kept; ++index) {
            const std::size_t spread = index * group.size() / kept;
            rows.push_back(*features[spread]);
            labels.push_back(fractions[spread]);
        }
    }
    trees_.emplace(rows, labels);
    fittedRows_ = rows.size();
    addedSinceFit_ = 0;
}

void TransferModel::add(const std::string& group, std::vector<float> features, std::optional<double> seconds) {
    // A NaN has no place in the map's order. The trees take infinity for a missing value too.
    std::replace_if(features.begin(), features.end(), [](float value) { return std::isnan(value); }, HUGE_VALF);
    groups_[group][std::move(features)] = speedOf(seconds);
    ++addedSinceFit_;
}

int TransferModel::addTrials(const std::string& group, const Space& space, const std::vector<Trial>& trials) {
    int added = 0;
    for (const Trial& trial : trials) {
        const std::optional<Point> point = space.pointOf(trial.config);
        if (space.features && point && space.isValid(*point)) {
            add(group, space.features(*point), trial.outcome.ok() ? trial.seconds : std::nullopt);
            ++added;
        }
    }
    return added;
}

bool TransferModel::canGuide(const std::string& group) const {
    const auto own = groups_.find(group);
    return usableResults() - (own == groups_.end() ? 0 : usableIn(own->second)) >= fewestToPredict;
}

std::vector<float> TransferModel::predict(const std::vector<std::vector<float>>& features) {
    if (usableResults() < fewestToPredict) {
        return {};
    }
    // A fit takes time in proportion to its rows, so this keeps the cost for each result level.
    if (!trees_ || addedSinceFit_ >= fewestToPredict + fittedRows_ / 16) {
        fit();
    }
    return trees_->predict(features);
}

} // namespace tw
