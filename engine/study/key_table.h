#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tw {

/// A number for each of millions of keys that are hashes already; 0 stands for none. One look costs one cache miss.
/// With QHash, which takes two or three, a large import spent a tenth of its time here.
class KeyTable {
public:
    std::int64_t valueOf(std::uint64_t key) const { return cells_[placeOf(key)].value; }

    /// The caller must leave it above 0.
    std::int64_t& operator[](std::uint64_t key) {
        if (4 * used_ > 3 * cells_.size()) {
            grow();
        }
        Cell& cell = cells_[placeOf(key)];
        used_ += cell.value == 0 ? 1 : 0;
        cell.key = key;
        return cell.value;
    }

private:
    struct Cell {
        std::uint64_t key = 0;
        std::int64_t value = 0;
    };

    std::size_t placeOf(std::uint64_t key) const {
        const std::size_t mask = cells_.size() - 1;
        auto place = static_cast<std::size_t>(key >> 32U) & mask;
        while (cells_[place].value != 0 && cells_[place].key != key) {
            place = (place + 1) & mask;
        }
        return place;
    }

    void grow() {
        const std::vector<Cell> old = std::exchange(cells_, std::vector<Cell>(2 * cells_.size()));
        for (const Cell& cell : old) {
            if (cell.value != 0) {
                cells_[placeOf(cell.key)] = cell;
            }
        }
    }

    /// Its size is a power of two.
    std::vector<Cell> cells_ = std::vector<Cell>(256);
    std::size_t used_ = 0;
};

} // namespace tw
