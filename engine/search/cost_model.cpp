#include "engine/search/cost_model.h"

#include "engine/base/text.h"
#include "engine/search/portable_math.h"
#include "engine/search/ranking.h"
#include "engine/search/speed.h"

namespace tw {
namespace {

constexpr std::size_t fewestResults = 12;
/// Bounds the time of a fit.
constexpr std::size_t mostRows = 3000;
/// With this many results of its own, a task trusts them as much as those of all other tasks.
constexpr float resultsForEqualTrust = 32;

constexpr std::size_t chainCount = 24;
constexpr int annealingSteps = 40;
/// In fractions of the best speed.
constexpr double firstTemperature = 0.1;
constexpr std::size_t planSize = 8;

} // namespace

bool CostModel::isGuided() const {
    return options_.transfer && space_.features && options_.transfer->canGuide(options_.task);
}

std::optional<Point> CostModel::pick() {
    refitIfStale();
    std::erase_if(plan_, [&](const Point& point) { return untried_.isTaken(point); });
    if (plan_.empty() && (trees_ || isGuided())) {
        anneal();
    }
    return plan_.empty() ? std::nullopt : std::optional(plan_.back());
}

void CostModel::refitIfStale() {
    // A fit takes time in proportion to its rows, so this keeps the cost for each result level.
    const std::size_t interval = 6 + std::min(fittedResults_, mostRows) / 16;
    if (history_.size() < std::max(fewestResults, fittedResults_ + interval)) {
        return;
    }
    const std::vector<float> speeds = fractionsOfBest(history_.speeds);
    const std::vector<std::size_t> order = highestFirst(speeds);
    const std::size_t kept = std::min(order.size(), mostRows);
    std::vector<std::vector<float>> rows;
    std::vector<float> labels;
    for (std::size_t index = 0; index < kept; ++index) {
        const std::size_t result = order[index * order.size() / kept];
        rows.push_back(encoding_.rowOf(history_.points[result]));
        labels.push_back(speeds[result]);
    }
    trees_.emplace(rows, labels);
    fittedResults_ = history_.size();
    plan_.clear();
}

std::vector<float> CostModel::predict(const std::vector<Point>& points) const {
    std::vector<float> scores = trees_ ? trees_->predict(encoding_.rowsOf(points)) : std::vector<float>(points.size());
    if (isGuided()) {
        const std::vector<float> taught = options_.transfer->predict(transformed(points, space_.features));
        const float trust = resultsForEqualTrust / (resultsForEqualTrust + static_cast<float>(fittedResults_));
        for (std::size_t index = 0; index < scores.size(); ++index) {
            scores[index] += trust * (taught[index] - scores[index]);
        }
    }
    return scores;
}

std::vector<Point> CostModel::startingPoints() {
    std::vector<Point> points;
    for (const std::size_t result : highestFirst(history_.speeds)) {
        if (points.size() == chainCount / 2) {
            break;
        }
        if (space_.isValid(history_.points[result])) {
            points.push_back(history_.points[result]);
        }
    }
    for (std::size_t attempt = 0; attempt < 4 * chainCount && points.size() < chainCount; ++attempt) {
        if (std::optional<Point> point = untried_.sample()) {
            points.push_back(std::move(*point));
        }
    }
    return points;
}

void CostModel::anneal() {
    std::vector<Point> chains = startingPoints();
    std::vector<float> scores(chains.size(), -HUGE_VALF);
    // Only each chain's best untried point is kept: the best of all would be near copies of one another.
    std::vector<Point> finds(chains.size());
    std::vector<float> findScores = scores;

    std::vector<Point> moves = chains;
    for (int step = 0; step < annealingSteps; ++step) {
        const double temperature = firstTemperature * (annealingSteps - step) / annealingSteps;
        const std::vector<float> moveScores = predict(moves);
        for (std::size_t chain = 0; chain < chains.size(); ++chain) {
            if (moveScores[chain] > findScores[chain] && !untried_.isTaken(moves[chain])) {
                finds[chain] = moves[chain];
                findScores[chain] = moveScores[chain];
            }
            if (random_.chance(portableExp((moveScores[chain] - scores[chain]) / temperature))) {
                chains[chain] = moves[chain];
                scores[chain] = moveScores[chain];
            }
            moves[chain] = untried_.mutated(chains[chain]).value_or(chains[chain]);
        }
    }
    for (const std::size_t chain : highestFirst(findScores)) {
        if (plan_.size() < planSize && findScores[chain] > -HUGE_VALF) {
            plan_.insert(plan_.begin(), finds[chain]);
        }
    }
}

} // namespace tw
