#pragma once

#include "engine/trial/fault_facts.h"

namespace tw {

/// From `begin` up to `end`.
struct Stretch {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t length() const { return end - begin; }
};

struct WrongPlaces {
    /// Such as "the last 3 of each row of 1021".
    std::string words;
    ErrorMap map;
};

/// `wrong` is ascending and not empty, and its stretches do not touch. The buffer is taken to have rows if its size is
/// a product of the kernel's integer scalars, and the errors line up better under one length of row than any other.
WrongPlaces wrongPlacesOf(const std::vector<Stretch>& wrong, std::int64_t size,
                          const std::vector<std::int64_t>& scalars);

} // namespace tw
