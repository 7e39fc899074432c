#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace tw {

/// The standard fixes what its engines yield but not what its distributions make of it, so these are our own.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    /// The remainder's bias is far too small to matter for any bound that fits in memory.
    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(engine_() % bound); }

    /// In [0, 1).
    double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

    bool chance(double probability) { return fraction() < probability; }

    template <typename Item>
    const Item& among(const std::vector<Item>& items) {
        return items[below(items.size())];
    }

private:
    std::mt19937_64 engine_;
};

} // namespace tw
