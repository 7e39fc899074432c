#pragma once

#include "engine/base/platform/clock.h"

#include <chrono>

namespace tw {

/// By the fine clock. On Windows, awakeSeconds moves in ticks longer than most kernels.
template <typename Work>
double stopwatchSeconds(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Gives the seconds that `time` reports. The fine clock runs on through sleep on Windows and macOS, so a timing that
/// spans one is done again.
template <typename Time>
double withoutSleep(Time time) {
    constexpr double shortestSleep = 0.5;
    for (;;) {
        const double start = awakeSeconds();
        const double seconds = time();
        if (seconds < awakeSeconds() - start + shortestSleep) {
            return seconds;
        }
    }
}

} // namespace tw
