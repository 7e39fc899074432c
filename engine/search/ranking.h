#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace tw {

/// The positions of the scores, highest first. Ties keep their order, or the standard library would decide it.
template <typename Score>
std::vector<std::size_t> highestFirst(const std::vector<Score>& scores) {
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return scores[a] == scores[b] ? a < b : scores[a] > scores[b]; });
    return order;
}

} // namespace tw
