#pragma once

#include <string>

namespace tw {

/// Whether a key has more than 8 parts. toml++ bounds the nesting of values, but recurses once for each part of a key.
bool hasOverlongKey(const std::string& toml);

} // namespace tw
