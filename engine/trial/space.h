#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tw {

using KnobValue = std::variant<std::int64_t, double, std::string>;

struct Knob {
    std::string name;
    std::vector<KnobValue> values;
    /// Its values are many small steps along a scale, so that neighbours should do alike.
    bool isRange = false;
};

/// One value for every knob, by name. This is what is stored and sent: it keeps its meaning when a space changes.
using Config = std::vector<std::pair<std::string, KnobValue>>;

/// A config as positions in each knob's values. It has meaning only beside its space.
using Point = std::vector<int>;

struct Constraint {
    /// The rule in words, for telling the user what a config breaks.
    std::string description;
    std::function<bool(const Point&)> holds;
};

/// All valid configs of a task.
struct Space {
    std::vector<Knob> knobs;
    std::vector<Constraint> constraints;
    Point baseline;

    /// Valid points, other than the baseline, that are worth trying early, the most promising first.
    std::vector<Point> suggestions;

    /// Optional. Rewrites a point as the one point that stands for all that generate the same code, for
    /// example by resetting knobs that its algorithm ignores. Only points that it leaves alone are valid.
    std::function<void(Point&)> normalise;

    /// Optional. Facts about a valid point's schedule. Each position means the same in every space that has them.
    std::function<std::vector<float>(const Point&)> features;

    /// The first constraint that the point breaks, or null.
    const Constraint* brokenBy(const Point& point) const;
    bool isValid(const Point& point) const;

    /// The point's normal form, if that is valid.
    std::optional<Point> repaired(Point point) const;

    /// The number of points, valid or not.
    double cartesianSize() const;

    Config configAt(const Point& point) const;

    /// Nothing if the config has a knob or a value that this space lacks, or lacks one of its knobs.
    std::optional<Point> pointOf(const Config& config) const;
};

std::string textOf(const KnobValue& value);

/// Such as "algorithm=direct,unroll=4".
std::string textOf(const Config& config);

} // namespace tw
