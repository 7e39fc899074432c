#pragma once

#include "engine/results/charts/chart.h"
#include "ui/models/selection.h"

namespace tw::ui {

/// The chart of a run as it grows, for one task or for all. Its lines ignore the rest of the filter.
class History {
public:
    /// The first of the chart's series, which only grow.
    enum Cloud { Trials, Shortcuts, Failures, Clouds };

    /// A trial's x is its seconds of tuning, or else its place among those of the task or among all.
    History(const StudyData* data, const Selection* selection, bool byTime, std::optional<bool> logarithmic = {});

    /// Takes in the trials that are new since the last call, and the leaders. Says whether anything has changed.
    bool extend();

    const analysis::Chart& chart() const { return chart_; }
    int task() const { return task_; }
    const Unit& unit() const { return unit_; }
    /// Of the trials and the leaders, whatever the filter.
    const std::optional<analysis::Range>& extent() const { return extent_; }

private:
    void add(const TrialEntry& trial);
    double include(double y);
    std::optional<double> peak() const;
    void addLeaders();
    void fitAxes();

    const StudyData* data_;
    const Selection* selection_;
    int task_;
    bool byTime_;
    /// That of the lines, and of each task's trials.
    Unit unit_;
    std::vector<Unit> units_;

    analysis::Chart chart_;
    /// One for each lane, in the order in which they first occurred, so that no mark ever moves.
    std::vector<Status> failureKinds_;
    std::optional<analysis::Range> extent_;
    std::size_t seen_ = 0;
    int length_ = 0;
    double lastX_ = 0;
};

} // namespace tw::ui
