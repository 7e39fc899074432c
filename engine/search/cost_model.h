#pragma once

#include "engine/search/basic_tuner.h"
#include "engine/search/boosted_trees.h"
#include "engine/search/encoding.h"

namespace tw {

/// Boosted trees over one task's results, blended with what other tasks have taught, and searched by simulated
/// annealing. It is a part of a tuner, and refers to that tuner's members.
class CostModel {
public:
    CostModel(const Space& space, const Encoding& encoding, const TunerOptions& options, const TunerHistory& history,
              UntriedPoints& untried, Random& random)
        : space_(space), encoding_(encoding), options_(options), history_(history), untried_(untried), random_(random) {
    }

    /// Whether other tasks have something to teach this one.
    bool isGuided() const;

    /// An untried point that is expected to be fast. Nothing while there is too little to learn from.
    std::optional<Point> pick();

private:
    void refitIfStale();
    std::vector<float> predict(const std::vector<Point>& points) const;
    std::vector<Point> startingPoints();
    void anneal();

    const Space& space_;
    const Encoding& encoding_;
    const TunerOptions& options_;
    const TunerHistory& history_;
    UntriedPoints& untried_;
    Random& random_;

    std::optional<BoostedTrees> trees_;
    std::size_t fittedResults_ = 0;
    /// The most promising last.
    std::vector<Point> plan_;
};

} // namespace tw
