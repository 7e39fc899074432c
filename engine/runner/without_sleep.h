#pragma once

#include "engine/base/platform/clock.h"

namespace tw {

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
