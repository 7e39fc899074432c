#pragma once

#include "ui/models/selection.h"

namespace tw::ui {

enum class Mark { Direct, Shortcut, Failure };

struct PlotPoint {
    float x = 0;
    float y = 0;
    /// A position in StudyData::trials().
    int trial = 0;
    Mark mark = Mark::Direct;
};

/// The numbers of the history plot, for one task or for all. Its lines ignore the rest of the filter.
struct History {
    /// A trial's x is its place among those of the task, or among all. Both lists are sorted by x.
    std::vector<PlotPoint> results;
    std::vector<PlotPoint> failures;
    /// The improvements alone. For all tasks, their FLOP over the sum of their times.
    std::vector<PlotPoint> best;
    std::optional<double> baseline;
    int length = 0;
    float lowest = 0;
    float highest = 0;
    bool hasShortcut = false;

    /// Takes in the trials that are new since the last call, and says whether any was of this task.
    bool extend(const StudyData& data, const Selection& selection);

private:
    /// The workload's time as a sum, which is known once each task has its part.
    struct Sum {
        std::map<int, double> parts;
        double seconds = 0;
        /// Says whether that was an improvement.
        bool offer(int task, double part);
    };

    void include(float y);

    std::size_t seen_ = 0;
    Sum bestSum_;
    Sum baselineSum_;
};

} // namespace tw::ui
