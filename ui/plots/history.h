#pragma once

#include "ui/models/selection.h"

#include <map>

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
class History {
public:
    History() = default;
    History(const StudyData& data, const Selection& selection, bool xIsTime);

    /// Takes in the trials that are new since the last call, and says whether any was of this task.
    bool extend(const StudyData& data, const Selection& selection);

    /// A trial's x is its seconds of tuning, or else its place among those of the task or among all.
    bool byTime = false;
    /// Its y is GFLOPS, unless a task has no FLOP count. Then it is the seconds of one call.
    bool showsTime = false;

    /// Both are sorted by x. A failure's y is its place in `failureKinds`.
    std::vector<PlotPoint> results;
    std::vector<PlotPoint> failures;
    /// In the order in which they first occurred, so that no mark ever moves.
    std::vector<Status> failureKinds;
    /// The improvements alone. For all tasks, they come from the sum of their times.
    std::vector<PlotPoint> best;
    std::optional<double> baseline;
    int length = 0;
    float lastX = 0;
    float lowest = 0;
    float highest = 0;
    bool hasShortcut = false;

private:
    /// The workload's time as a sum, which is known once each task has its part.
    struct Sum {
        std::map<int, double> parts;
        double seconds = 0;
        /// Says whether that was an improvement.
        bool offer(int task, double part);
    };

    void include(double y);
    void addFailure(PlotPoint point, Status status, bool accepted);
    void extendLines(const StudyData& data, PlotPoint point, bool allTasks);

    std::size_t seen_ = 0;
    Sum bestSum_;
    Sum baselineSum_;
};

} // namespace tw::ui
