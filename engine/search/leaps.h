#pragma once

#include "engine/search/gaussian_process.h"
#include "engine/search/random.h"

namespace tw {

/// Points that make many promising changes to a leader at once. With a hundred knobs and as many trials, there is no
/// time to make them one by one.
class Leaps {
public:
    /// The neighbours are the leader's, and a process has been fitted.
    Leaps(Point leader, const std::vector<Point>& neighbours, const GaussianProcess& process, const Encoding& encoding);

    /// It may be invalid. Changes whose worth is in doubt come and go, which is how the process learns it.
    Point drawn(Random& random) const;

private:
    struct Move {
        int position = 0;
        float gain = -HUGE_VALF;
    };

    Point leader_;
    /// The most promising for each knob.
    std::vector<Move> moves_;
    double usualEffect_ = 0;
};

} // namespace tw
