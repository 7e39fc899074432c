#include "engine/search/basic_tuner.h"
#include "engine/search/ranking.h"

namespace tw {
namespace {

/// A steady-state genetic algorithm. The population is the best of all results so far, so it needs no
/// generations, and neither outstanding results nor a resumed run disturb it.
class GeneticTuner final : public BasicTuner {
public:
    using BasicTuner::BasicTuner;

private:
    static constexpr std::size_t populationSize = 16;
    static constexpr double mutationChance = 0.3;
    static constexpr int attempts = 40;

    void beginBatch(int /*count*/) override {
        population_ = highestFirst(history_.speeds);
        population_.resize(std::min(population_.size(), populationSize));
        std::erase_if(population_, [&](std::size_t member) { return history_.speeds[member] == 0; });
    }

    std::optional<Point> pick() override {
        if (history_.size() < populationSize || population_.empty()) {
            return std::nullopt;
        }
        for (int attempt = 0; attempt < attempts; ++attempt) {
            const Point crossed = offspring();
            std::optional<Point> child = space_.repaired(crossed);
            if (!child || untried_.isTaken(*child) || random_.chance(mutationChance)) {
                child = untried_.mutated(child.value_or(crossed), 1 + attempt / 10);
            }
            if (child && !untried_.isTaken(*child)) {
                return child;
            }
        }
        return std::nullopt;
    }

    /// The better of two members.
    const Point& parent() {
        const std::size_t first = random_.below(population_.size());
        const std::size_t second = random_.below(population_.size());
        return history_.points[population_[std::min(first, second)]];
    }

    Point offspring() {
        Point child = parent();
        return untried_.crossed(std::move(child), parent());
    }

    /// Positions in the history, the fastest first.
    std::vector<std::size_t> population_;
};

} // namespace

std::unique_ptr<Tuner> makeGeneticTuner(Space space, TunerOptions options) {
    return std::make_unique<GeneticTuner>(std::move(space), std::move(options));
}

} // namespace tw
