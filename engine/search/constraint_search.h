#pragma once

#include "engine/search/random.h"
#include "engine/trial/space.h"

#include <optional>

// Constraints are opaque functions, so valid points are found by trying.
namespace tw {

/// Spaces with more Cartesian points than this are never scanned.
inline constexpr double scanLimit = 1 << 22;

/// Valid or not.
Point randomPoint(const Space& space, Random& random);

/// Steps to the next Cartesian point, the first knob fastest. False on coming round to the first point.
bool stepForward(const Space& space, Point& point);

/// Changes a knob or two at a time, never to break more constraints than before, until the point is valid.
std::optional<Point> satisfied(const Space& space, Point point, Random& random);

/// The error for a space in which no valid point was found. It names a minimal set of constraints that conflict.
[[noreturn]] void throwEmptySpace(const Space& space);

} // namespace tw
