#include "engine/search/constraint_search.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

std::ptrdiff_t brokenCount(const Space& space, Point point) {
    if (space.normalise) {
        space.normalise(point);
    }
    return std::count_if(space.constraints.begin(), space.constraints.end(),
                         [&](const Constraint& constraint) { return !constraint.holds(point); });
}

/// Certain for a space of up to `scannedSize` points.
bool seemsSatisfiable(const Space& space, double scannedSize, Random& random) {
    constexpr int attempts = 20;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        if (satisfied(space, randomPoint(space, random), random)) {
            return true;
        }
    }
    if (space.cartesianSize() <= scannedSize) {
        Point point(space.knobs.size());
        do {
            if (space.repaired(point)) {
                return true;
            }
        } while (stepForward(space, point));
    }
    return false;
}

} // namespace

Point randomPoint(const Space& space, Random& random) {
    Point point;
    point.reserve(space.knobs.size());
    for (const Knob& knob : space.knobs) {
        point.push_back(static_cast<int>(random.below(knob.values.size())));
    }
    return point;
}

bool stepForward(const Space& space, Point& point) {
    for (std::size_t knob = 0; knob < point.size(); ++knob) {
        if (++point[knob] < std::ssize(space.knobs[knob].values)) {
            return true;
        }
        point[knob] = 0;
    }
    return false;
}

std::optional<Point> satisfied(const Space& space, Point point, Random& random) {
    constexpr int steps = 2000;
    std::ptrdiff_t broken = brokenCount(space, point);
    for (int step = 0; step < steps && broken > 0 && !point.empty(); ++step) {
        Point moved = point;
        for (int change = 0; change <= step % 2; ++change) {
            const std::size_t knob = random.below(point.size());
            moved[knob] = static_cast<int>(random.below(space.knobs[knob].values.size()));
        }
        if (const std::ptrdiff_t nowBroken = brokenCount(space, moved); nowBroken <= broken) {
            point = std::move(moved);
            broken = nowBroken;
        }
    }
    return space.repaired(std::move(point));
}

void throwEmptySpace(const Space& space) {
    constexpr double quickScanLimit = 1 << 16;
    Random random(0);
    Space core = space;
    for (std::size_t index = core.constraints.size(); index-- > 0;) {
        Space without = core;
        without.constraints.erase(without.constraints.begin() + static_cast<std::ptrdiff_t>(index));
        if (!seemsSatisfiable(without, quickScanLimit, random)) {
            core = std::move(without);
        }
    }
    // The quick searches may have missed a rare valid point, and so blamed too few.
    if (seemsSatisfiable(core, scanLimit, random)) {
        core = space;
    }
    std::vector<std::string> rules = transformed(
        core.constraints, [&](const Constraint& constraint) { return concat("'", constraint.description, "'"); });
    const bool single = rules.size() == 1;
    throw InputError("empty_space",
                     concat(space.cartesianSize() <= scanLimit ? "No config" : "No config was found that", " meets ",
                            single ? "the constraint " : "these constraints together: ", join(rules, " and "),
                            single ? ". Relax it" : ". Relax one of them", ", or give the knobs other values."));
}

} // namespace tw
