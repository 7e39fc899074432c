#pragma once

#include "engine/search/random.h"
#include "engine/trial/space.h"

#include <optional>
#include <unordered_set>
#include <vector>

namespace tw {

struct PointHash {
    std::size_t operator()(const Point& point) const {
        std::uint64_t hash = 0;
        for (const int position : point) {
            hash = (hash + static_cast<std::uint64_t>(position) + 1) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
        }
        return static_cast<std::size_t>(hash);
    }
};

/// For membership only: the order of its items differs between standard libraries.
using PointSet = std::unordered_set<Point, PointHash>;

/// The valid points of a space that nobody has taken yet, drawn without listing them.
class UntriedPoints {
public:
    /// `validPoints` is all of them, or empty if they are not known. The space and `random` must outlive this.
    UntriedPoints(const Space& space, std::vector<Point> validPoints, Random& random);

    bool isTaken(const Point& point) const { return taken_.contains(point); }
    std::size_t freeKnobCount() const { return freeKnobs_.size(); }
    void take(const Point& point);

    /// A random untried point, if one comes up quickly.
    std::optional<Point> sample();

    /// A random untried point. Nothing means that none is left: for certain if the space is small enough to scan,
    /// and otherwise as far as a long search can tell.
    std::optional<Point> find();

    /// Another valid point, taken or not, that differs in about this many knobs, if one comes up quickly.
    std::optional<Point> mutated(const Point& point, int changes = 1);

    /// Each knob as in one parent or the other, and a range anywhere between the two. It may be invalid, or taken.
    Point crossed(Point first, const Point& second);

    /// The untried points that are reached by changing one knob: of a knob with very many values, a sample.
    std::vector<Point> neighbours(const Point& point);

private:
    std::optional<Point> ifUntried(std::optional<Point> point) const;
    int stepFrom(int position, std::size_t size);
    std::optional<Point> drawn(int attempts);
    std::optional<Point> searched();
    void list();

    const Space& space_;
    Random& random_;
    /// The knobs that have more than one value.
    std::vector<std::size_t> freeKnobs_;
    PointSet taken_;
    /// The baseline, the suggestions and the taken points: where a sparse space is known to have valid ones.
    std::vector<Point> anchors_;
    /// If set, it holds every untried point, and some taken ones that are dropped when drawn.
    std::optional<std::vector<Point>> listed_;
};

} // namespace tw
