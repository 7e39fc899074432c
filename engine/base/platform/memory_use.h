#pragma once

#include <cstdint>

namespace tw {

/// Of this process, in bytes. Zero where the system does not say.
struct MemoryUse {
    /// What it has touched.
    std::int64_t resident = 0;
    /// What it has asked for, touched or not.
    std::int64_t requested = 0;
};

MemoryUse memoryUse();
std::int64_t physicalMemoryBytes();

} // namespace tw
