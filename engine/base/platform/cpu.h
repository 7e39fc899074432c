#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tw {

/// Evicts the bytes from every level of cache.
void flushFromCaches(std::span<const std::byte> bytes);

/// The calling thread's rounding mode, treatment of subnormals and exception masks, without the status flags.
std::uint64_t floatingPointMode();

} // namespace tw
