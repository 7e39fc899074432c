#include "engine/search/transfer_model.h"

#include "engine/search/boosted_trees.h"
#include "engine/search/speed.h"

#include <cmath>
#include <map>

namespace tw {
namespace {

/// With fewer results, a group's best says little about what is fast for it.
constexpr std::size_t fewestInGroup = 8;
constexpr std::size_t fewestToPredict = 16;
/// Bounds the time of a fit.
constexpr std::size_t mostSharedRows = 3000;

using Group = std::map<std::vector<float>, double>;

std::size_t usableResults(const Group& group) {
    return group.size() >= fewestInGroup ? group.size() : 0;
}

} // namespace

struct TransferModel::State {
    std::map<std::string, Group> groups;
    std::optional<BoostedTrees> trees;
    std::size_t fittedRows = 0;
    std::size_t addedSinceFit = 0;

    std::size_t usable() const {
        std::size_t count = 0;
        for (const auto& [name, group] : groups) {
            count += usableResults(group);
        }
        return count;
    }

    /// The largest number of rows that any group may give, so that small groups are kept whole.
    std::size_t groupQuota() const {
        for (std::size_t quota = mostSharedRows;; quota -= quota / 4) {
            std::size_t rows = 0;
            for (const auto& [name, group] : groups) {
                rows += std::min(quota, usableResults(group));
            }
            if (rows <= mostSharedRows || quota <= fewestInGroup) {
                return quota;
            }
        }
    }

    void fit() {
        const std::size_t quota = groupQuota();
        std::vector<std::vector<float>> rows;
        std::vector<float> labels;
        for (const auto& [name, group] : groups) {
            std::vector<const std::vector<float>*> features;
            std::vector<double> speeds;
            for (const auto& [row, speed] : group) {
                features.push_back(&row);
                speeds.push_back(speed);
            }
            const std::vector<float> fractions = fractionsOfBest(speeds);
            const std::size_t kept = std::min(quota, usableResults(group));
            for (std::size_t index = 0; index < kept; ++index) {
                const std::size_t spread = index * group.size() / kept;
                rows.push_back(*features[spread]);
                labels.push_back(fractions[spread]);
            }
        }
        trees.emplace(rows, labels);
        fittedRows = rows.size();
        addedSinceFit = 0;
    }
};

TransferModel::TransferModel() : state_(std::make_unique<State>()) {}

TransferModel::~TransferModel() = default;

void TransferModel::add(const std::string& group, std::vector<float> features, std::optional<double> seconds) {
    // A NaN has no place in the map's order. The trees take infinity for a missing value too.
    std::replace_if(features.begin(), features.end(), [](float value) { return std::isnan(value); }, HUGE_VALF);
    state_->groups[group][std::move(features)] = speedOf(seconds);
    ++state_->addedSinceFit;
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
    const auto own = state_->groups.find(group);
    return state_->usable() - (own == state_->groups.end() ? 0 : usableResults(own->second)) >= fewestToPredict;
}

std::vector<float> TransferModel::predict(const std::vector<std::vector<float>>& features) {
    if (state_->usable() < fewestToPredict) {
        return {};
    }
    // A fit takes time in proportion to its rows, so this keeps the cost for each result level.
    if (!state_->trees || state_->addedSinceFit >= fewestToPredict + state_->fittedRows / 16) {
        state_->fit();
    }
    return state_->trees->predict(features);
}

} // namespace tw
