#include "engine/search/basic_tuner.h"
#include "engine/search/cost_model.h"
#include "engine/search/gaussian_process.h"
#include "engine/search/portable_math.h"
#include "engine/search/ranking.h"

namespace tw {
namespace {

/// The process sees no more results than this, which bounds the time of a proposal.
constexpr std::size_t mostModelledResults = 160;
/// Nor does it allow for more outstanding ones.
constexpr std::size_t mostSupposed = 64;

/// Bayesian optimisation: the space's suggestions, a few points to start from, and then the candidates whose
/// expected improvement under a Gaussian process is highest. Local moves guard against the process being wrong,
/// and the cost model brings in what it cannot see: other tasks, and the whole of a long history.
class AutoTuner final : public BasicTuner {
public:
    AutoTuner(Space space, TunerOptions options)
        : BasicTuner(std::move(space), std::move(options)), encoding_(space_), process_(encoding_.columns()),
          costModel_(space_, encoding_, options_, history_, untried_, random_) {}

private:
    void beginBatch(int count) override {
        forecast_.reset();
        batchSize_ = count;
    }

    std::optional<Point> pick() override {
        for (const Point& suggestion : space_.suggestions) {
            if (!untried_.isTaken(suggestion) && space_.isValid(suggestion)) {
                return suggestion;
            }
        }
        const std::size_t turn = history_.size() + outstanding_.size();
        const bool starting =
            history_.size() < 8 || *std::max_element(history_.speeds.begin(), history_.speeds.end()) == 0;
        if (starting) {
            return costModel_.isGuided() && turn % 4 != 3 ? costModel_.pick() : std::nullopt;
        }
        if (turn % 4 == 1 && (costModel_.isGuided() || history_.size() > mostModelledResults)) {
            if (std::optional<Point> point = costModel_.pick()) {
                return point;
            }
        }
        if (!forecast_) {
            fitProcess();
            gatherCandidates();
        }
        return mostPromising(turn % static_cast<int>(3) == 0 && turn > 0);
    }

    void fitProcess() {
        const std::vector<float> speeds = history_.relativeSpeeds();
        ranking_ = highestFirst(speeds);
        std::vector<std::size_t> chosen = ranking_;
        if (chosen.size() > mostModelledResults) {
            // The best half, then the latest, which say where the process was wrong, and a random few of the rest.
            const auto rest = chosen.begin() + mostModelledResults / 2;
            std::sort(rest, chosen.end(), std::greater());
            for (std::size_t index = mostModelledResults * 3 / 4; index < mostModelledResults; ++index) {
                std::swap(chosen[index], chosen[index + random_.below(chosen.size() - index)]);
            }
            chosen.resize(mostModelledResults);
        }
        GaussianProcess::Rows rows;
        std::vector<float> targets;
        const float median = speeds[chosen[static_cast<std::size_t>(1 * (chosen.size() - 1))]];
        float slowest = 1;
        for (const float speed : speeds) {
            if (speed > 0) {
                slowest = std::min(slowest, speed);
            }
        }
        for (const std::size_t result : chosen) {
            rows.push_back(encoding_.rowOf(history_.points[result]));
            float y = std::max({speeds[result], median, slowest});
            targets.push_back(y);
        }
        const bool learn = history_.size() > learntAt_ + std::min(learntAt_, mostModelledResults) / 8;
        learntAt_ = learn ? history_.size() : learntAt_;
        process_.fit(rows, targets, learn);
    }

    void gatherCandidates() {
        const std::vector<Point> runnersUp = std::move(runnersUp_);
        candidates_.clear();
        PointSet gathered;
        const auto add = [&](std::optional<Point> point) {
            if (point && !untried_.isTaken(*point) && gathered.insert(*point).second) {
                candidates_.push_back(std::move(*point));
            }
        };
        for (std::size_t rank = 0; rank < std::min<std::size_t>(ranking_.size(), 8) && candidates_.empty(); ++rank) {
            for (Point& point : untried_.neighbours(history_.points[ranking_[rank]])) {
                add(std::move(point));
            }
        }
        localCount_ = candidates_.size();
        for (const Point& point : runnersUp) {
            add(point);
        }
        const int draws = static_cast<int>(80) * std::clamp(batchSize_, 1, 4);
        for (int draw = 0; draw < draws; ++draw) {
            add(untried_.sample());
            const Point& leader = history_.points[ranking_[random_.below(std::min<std::size_t>(ranking_.size(), 8))]];
            add(untried_.mutated(leader, 1 + draw % 3));
            if (!runnersUp.empty()) {
                add(untried_.mutated(random_.among(runnersUp)));
            }
        }
        std::vector<Point> points = candidates_;
        const auto supposed = static_cast<std::ptrdiff_t>(std::min(outstanding_.size(), mostSupposed));
        points.insert(points.end(), outstanding_.end() - supposed, outstanding_.end());
        forecast_.emplace(process_, encoding_.rowsOf(points));
        for (std::size_t row = candidates_.size(); row < points.size(); ++row) {
            forecast_->suppose(row);
        }
    }

    std::optional<Point> mostPromising(bool local) {
        std::vector<double> improvements = forecast_->expectedImprovements();
        improvements.resize(candidates_.size());
        std::optional<std::size_t> chosen;
        runnersUp_.clear();
        for (const std::size_t candidate : highestFirst(improvements)) {
            if (untried_.isTaken(candidates_[candidate])) {
                continue;
            }
            if (!chosen || (local && *chosen >= localCount_ && candidate < localCount_)) {
                chosen = candidate;
            }
            if (runnersUp_.size() < 16) {
                runnersUp_.push_back(candidates_[candidate]);
            }
        }
        if (!chosen) {
            return std::nullopt;
        }
        forecast_->suppose(*chosen);
        return candidates_[*chosen];
    }

    Encoding encoding_;
    GaussianProcess process_;
    CostModel costModel_;
    std::size_t learntAt_ = 0;
    int batchSize_ = 1;
    std::vector<std::size_t> ranking_;
    std::vector<Point> candidates_;
    std::size_t localCount_ = 0;
    std::vector<Point> runnersUp_;
    std::optional<GaussianProcess::Forecast> forecast_;
};

} // namespace

std::unique_ptr<Tuner> makeAutoTuner(Space space, TunerOptions options) {
    return std::make_unique<AutoTuner>(std::move(space), std::move(options));
}

} // namespace tw
