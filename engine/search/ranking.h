#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace tw {

/// The positions of the scores, highest first. Ties keep their order, which std::sort would leave to the library.
template <typename Score>
std::vector<std::size_t> highestFirst(const std::vector<Score>& scores) {
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
    return order;
}

} // namespace tw
