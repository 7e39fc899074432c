#pragma once

#include <algorithm>
#include <cstdint>
#include <random>

namespace tw::test {

/// The same draws for one seed on every system, which the standard distributions do not promise.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    std::int64_t between(std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
    }
    bool oneIn(std::int64_t count) { return between(1, count) == 1; }
    std::int64_t among(std::initializer_list<std::int64_t> values) {
        return values.begin()[between(0, static_cast<std::int64_t>(values.size()) - 1)];
    }
    std::int64_t size(std::int64_t largest) {
        return oneIn(2) ? between(1, largest)
                        : std::min(largest, among({1, 2, 3, 5, 7, 8, 13, 16, 17, 31, 32, 48, 64, 97}));
    }

private:
    std::mt19937_64 engine_;
};

} // namespace tw::test
