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

    bool operator==(const PlotPoint&) const = default;
};

/// The numbers of the history plot, for one task or for all. Its lines ignore the rest of the filter.
class History {
public:
    History() = default;
    History(const StudyData& data, const Selection& selection, bool xIsTime);

    /// Takes in the trials that are new since the last call, and the leaders. Says whether anything has changed.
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
    /// The leader's history. For all tasks, it comes from the sum of their leaders' times.
    std::vector<PlotPoint> best;
    /// Positions in StudyData::trials().
    std::vector<int> winners;
    std::optional<double> baseline;
    int length = 0;
    float lastX = 0;
    float lowest = 0;
    float highest = 0;
    bool hasShortcut = false;

private:
    void include(double y);
    void addFailure(PlotPoint point, Status status, bool accepted);
    void followLeaders(const StudyData& data, int task);

    std::size_t seen_ = 0;
};

} // namespace tw::ui
