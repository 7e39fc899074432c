#pragma once

#include "engine/search/random.h"
#include "engine/search/tuner.h"
#include "engine/search/untried_points.h"

#include <map>

namespace tw {

/// The results of one task, in the order observed.
struct TunerHistory {
    std::vector<Point> points;
    /// Calls per second, and 0 for a failure: to the models, a failure is a config that never finishes.
    std::vector<double> speeds;

    std::size_t size() const { return points.size(); }
};

/// The bookkeeping that all tuners share, and by itself the random tuner. A strategy only has to pick.
class BasicTuner : public Tuner {
public:
    BasicTuner(Space space, TunerOptions options);

    std::vector<Point> propose(int count) final;
    void observe(const Point& point, std::optional<double> seconds) final;
    void reserve(const Point& point) final;

protected:
    /// Called before the picks of each batch.
    virtual void beginBatch(int /*count*/) {}

    /// A valid, untried point, or nothing to have a random one.
    virtual std::optional<Point> pick() { return std::nullopt; }

    Space space_;
    TunerOptions options_;
    Random random_;
    UntriedPoints untried_;
    TunerHistory history_;
    /// Proposed or reserved, and not yet observed.
    std::vector<Point> outstanding_;

private:
    std::map<Point, std::size_t> positionInHistory_;
};

} // namespace tw
