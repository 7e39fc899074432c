#include "engine/trial/blas.h"

#include <algorithm>

namespace tw {

bool callsBlas(const Config& config) {
    return std::ranges::count(config, Config::value_type("algorithm", blasAlgorithm)) > 0;
}

bool isBlasName(std::string_view name) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";
    constexpr std::size_t longest = 100;
    return !name.empty() && name.size() <= longest && name.find_first_of(".+-") != 0 &&
           name.find_first_not_of(allowed) == std::string_view::npos;
}

} // namespace tw
