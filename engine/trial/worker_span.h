#pragma once

#include <cstdint>
#include <string>

namespace tw {

/// One finished job of a builder or a device.
struct WorkerSpan {
    std::int64_t id = 0;
    /// Such as "builder 2", "local" or "pi#3".
    std::string worker;
    /// "start" (a known-good kernel), "build", "prepare", "time", "control", "verify" or "peak".
    std::string work;
    std::string task;
    bool failed = false;
    /// Unix time.
    double startedAt = 0;
    double endedAt = 0;
};

} // namespace tw
