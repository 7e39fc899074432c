#include "engine/base/platform/clock.h"

#include <algorithm>
#include <utility>

namespace tw {

Deadline::Deadline(double seconds, std::function<double()> clock)
    : clock_(std::move(clock)), lastAsked_(clock_()), secondsLeft_(seconds) {}

bool Deadline::expired() {
    constexpr double longestGap = 5 * pollSeconds;
    const double now = clock_();
    secondsLeft_ -= std::min(now - lastAsked_, longestGap);
    lastAsked_ = now;
    return secondsLeft_ <= 0;
}

} // namespace tw
