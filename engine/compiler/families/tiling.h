#pragma once

#include <cstdint>
#include <vector>

namespace tw {

constexpr std::int64_t divideUp(std::int64_t value, std::int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

constexpr std::int64_t roundUp(std::int64_t value, std::int64_t multiple) {
    return divideUp(value, multiple) * multiple;
}

/// Neighbouring tiles of one size, which share one piece of generated code.
struct TileRun {
    std::int64_t firstTile = 0;
    std::int64_t start = 0;
    std::int64_t count = 0;
    std::int64_t size = 0;
};

/// A range cut into tiles, the largest first.
struct Tiling {
    std::vector<TileRun> runs;

    /// The fewest tiles of at most `units` units, as equal as they can be: 13 in tiles of 6 gives 5, 4, 4.
    /// A tile with a single row would leave the FMA units waiting. Only the last tile may hold part of a unit.
    static Tiling balanced(std::int64_t extent, std::int64_t units, std::int64_t unit = 1);

    /// Tiles of one size, and one more for what is left.
    static Tiling uniform(std::int64_t extent, std::int64_t size);

    void append(std::int64_t count, std::int64_t size);
    std::int64_t count() const { return runs.back().firstTile + runs.back().count; }
    std::int64_t extent() const { return runs.back().start + runs.back().count * runs.back().size; }
    std::int64_t largest() const { return runs.front().size; }
};

} // namespace tw
