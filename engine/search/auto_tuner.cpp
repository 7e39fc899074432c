#include "engine/search/basic_tuner.h"
#include "engine/search/cost_model.h"
#include "engine/search/gaussian_process.h"
#include "engine/search/leaps.h"
#include "engine/search/ranking.h"

namespace tw {
namespace {

constexpr std::size_t startingResults = 10;
/// The process sees no more results and outstanding points than this, which bounds the time of a proposal.
constexpr std::size_t mostModelledResults = 160;
constexpr std::size_t mostSupposed = 64;

/// Candidates are drawn around this many of the best results, and of the last pick's closest rivals.
constexpr std::size_t leaderCount = 8;
constexpr std::size_t rivalCount = 16;
constexpr int drawsPerPick = 80;
constexpr int mostDraws = 320;

/// From this many free knobs on, a space is wide. Every step then costs more, so it draws fewer candidates, learns less
/// often and fits no trees to its own history, none of which was found to help there.
constexpr std::size_t wideKnobCount = 20;

/// Bayesian optimisation: the space's suggestions, a few points to start from, and then the candidates whose
/// expected improvement under a Gaussian process is highest. Of every four picks, one is a local move, in case the
/// process is wrong, and one is the cost model's if that knows more: other tasks, or the whole of a long history.
class AutoTuner final : public BasicTuner {
public:
    AutoTuner(Space space, TunerOptions options)
        : BasicTuner(std::move(space), std::move(options)), isWide_(untried_.freeKnobCount() >= wideKnobCount),
          encoding_(space_),
          process_(encoding_.columns(), isWide_ ? GaussianProcess::manyKnobs : GaussianProcess::fewKnobs),
          costModel_(space_, encoding_, options_, history_, untried_, random_) {}

private:
    void beginBatch(int count) override {
        forecast_.reset();
        draws_ = std::min(count, mostDraws / drawsPerPick) * drawsPerPick / (isWide_ ? 2 : 1);
    }

    std::optional<Point> pick() override {
        for (const Point& suggestion : space_.suggestions) {
            if (!untried_.isTaken(suggestion) && space_.isValid(suggestion)) {
                return suggestion;
            }
        }
        const std::size_t turn = (history_.size() + outstanding_.size()) % 4;
        const bool anySuccess =
            std::any_of(history_.speeds.begin(), history_.speeds.end(), [](double speed) { return speed > 0; });
        if (history_.size() < startingResults || !anySuccess) {
            return costModel_.isGuided() && turn != 3 ? costModel_.pick() : std::nullopt;
        }
        if (turn == 1 && (costModel_.isGuided() || (!isWide_ && history_.size() > mostModelledResults))) {
            if (std::optional<Point> point = costModel_.pick()) {
                return point;
            }
        }
        if (!forecast_) {
            const std::vector<std::size_t> ranking = highestFirst(history_.speeds);
            fitProcess(ranking);
            gatherCandidates(ranking);
            forecastCandidates();
        }
        return mostPromising(turn == 3);
    }

    /// Of a long history: the best results, the latest, which say where the process was wrong, and a random few.
    std::vector<std::size_t> resultsToModel(std::vector<std::size_t> ranking) {
        if (ranking.size() > mostModelledResults) {
            std::sort(ranking.begin() + mostModelledResults / 2, ranking.end(), std::greater());
            for (std::size_t index = mostModelledResults * 3 / 4; index < mostModelledResults; ++index) {
                std::swap(ranking[index], ranking[index + random_.below(ranking.size() - index)]);
            }
            ranking.resize(mostModelledResults);
        }
        return ranking;
    }

    void fitProcess(const std::vector<std::size_t>& ranking) {
        GaussianProcess::Rows rows;
        std::vector<double> speeds;
        double slowest = history_.speeds[ranking.front()];
        for (const std::size_t result : resultsToModel(ranking)) {
            rows.push_back(encoding_.rowOf(history_.points[result]));
            speeds.push_back(history_.speeds[result]);
            slowest = speeds.back() > 0 ? std::min(slowest, speeds.back()) : slowest;
        }
        // Speed alone hides small gains beside one outlier, and rank alone hides a leap, so the target is their sum.
        // A failure ranks last, but is no slower than the slowest: the best configs often border on failing ones.
        std::vector<float> targets;
        for (const double speed : speeds) {
            const auto slower =
                std::count_if(speeds.begin(), speeds.end(), [&](double other) { return other < speed; });
            targets.push_back(static_cast<float>(std::max(speed, slowest) / history_.speeds[ranking.front()] +
                                                 static_cast<double>(slower) / static_cast<double>(speeds.size())));
        }
        const std::size_t interval = isWide_ ? learntAt_ / 4 : std::min(learntAt_, mostModelledResults) / 8;
        const bool learn = history_.size() > learntAt_ + interval;
        learntAt_ = learn ? history_.size() : learntAt_;
        process_.fit(rows, targets, learn);
    }

    void gatherCandidates(const std::vector<std::size_t>& ranking) {
        candidates_.clear();
        PointSet gathered;
        const auto add = [&](std::optional<Point> point) {
            if (point && !untried_.isTaken(*point) && gathered.insert(*point).second) {
                candidates_.push_back(std::move(*point));
            }
        };
        const std::size_t leaders = std::min(ranking.size(), leaderCount);
        const auto anyLeader = [&]() -> const Point& { return history_.points[ranking[random_.below(leaders)]]; };
        std::optional<Leaps> leaps;
        for (std::size_t rank = 0; rank < leaders && candidates_.empty(); ++rank) {
            const Point& leader = history_.points[ranking[rank]];
            for (Point& point : untried_.neighbours(leader)) {
                add(std::move(point));
            }
            if (isWide_) {
                leaps.emplace(leader, candidates_, process_, encoding_);
            }
        }
        localCount_ = candidates_.size();
        for (const Point& rival : rivals_) {
            add(rival);
        }
        for (int draw = 0; draw < draws_; ++draw) {
            // In a wide space, a random point is far from all that is known, and a mutation is too near.
            if (leaps) {
                add(space_.repaired(leaps->drawn(random_)));
                const Point& first = anyLeader();
                const Point& second = anyLeader();
                add(space_.repaired(untried_.crossed(first, second)));
                continue;
            }
            add(untried_.sample());
            add(untried_.mutated(anyLeader(), 1 + draw % 3));
            if (!rivals_.empty()) {
                add(untried_.mutated(random_.among(rivals_)));
            }
        }
    }

    void forecastCandidates() {
        std::vector<Point> points = candidates_;
        const auto supposed = static_cast<std::ptrdiff_t>(std::min(outstanding_.size(), mostSupposed));
        points.insert(points.end(), outstanding_.end() - supposed, outstanding_.end());
        forecast_.emplace(process_, encoding_.rowsOf(points));
        for (std::size_t row = candidates_.size(); row < points.size(); ++row) {
            forecast_->suppose(row);
        }
    }

    std::optional<Point> mostPromising(bool preferLocal) {
        std::vector<std::size_t> order = highestFirst(forecast_->expectedImprovements());
        std::erase_if(order,
                      [&](std::size_t row) { return row >= candidates_.size() || untried_.isTaken(candidates_[row]); });
        if (order.empty()) {
            return std::nullopt;
        }
        rivals_.clear();
        for (std::size_t rank = 0; rank < std::min(order.size(), rivalCount); ++rank) {
            rivals_.push_back(candidates_[order[rank]]);
        }
        const auto local = std::find_if(order.begin(), order.end(), [&](std::size_t row) { return row < localCount_; });
        const std::size_t chosen = preferLocal && local != order.end() ? *local : order.front();
        forecast_->suppose(chosen);
        return candidates_[chosen];
    }

    bool isWide_;
    Encoding encoding_;
    GaussianProcess process_;
    CostModel costModel_;
    /// The length of the history when the process last learnt its weights.
    std::size_t learntAt_ = 0;
    int draws_ = 0;

    /// The first `localCount_` differ from a leader in one knob.
    std::vector<Point> candidates_;
    std::size_t localCount_ = 0;
    /// Carried from batch to batch, so that candidates climb towards promising regions far from any result.
    std::vector<Point> rivals_;
    /// Of the candidates, for the current batch.
    std::optional<GaussianProcess::Forecast> forecast_;
};

} // namespace

std::unique_ptr<Tuner> makeAutoTuner(Space space, TunerOptions options) {
    return std::make_unique<AutoTuner>(std::move(space), std::move(options));
}

} // namespace tw
