#pragma once

#include <functional>

namespace tw {

/// Seconds from a fixed point, not counting the time that the machine sleeps.
double awakeSeconds();

/// A time limit that neither sleep nor a frozen process uses up. Ask it at least every `pollSeconds`: a much longer
/// gap between two questions is taken for a pause of the whole program, and is mostly not counted.
class Deadline {
public:
    static constexpr double pollSeconds = 0.05;

    explicit Deadline(double seconds = 0, std::function<double()> clock = awakeSeconds);
    bool expired();

private:
    std::function<double()> clock_;
    double lastAsked_;
    double secondsLeft_;
};

} // namespace tw
