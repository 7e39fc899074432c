#pragma once

#include "engine/results/charts/chart.h"
#include "ui/models/selection.h"

namespace tw::ui {

/// The chart of a run as it grows, for one task or for all. Its lines ignore the rest of the filter.
/// Tasks share no unit, so for all of them it shows each trial's speedup over its own task's baseline.
class History {
public:
    /// The first of the chart's series, which only grow.
    enum Cloud { Trials, Shortcuts, Failures, Clouds };

    /// As many trials as it takes in at a time, so that the window goes on answering.
    static constexpr std::size_t slice = 125'000;

    /// A trial's x is its seconds of tuning, or else its place among those of the task or among all.
    History(const StudyData* data, const Selection* selection, bool byTime, std::optional<bool> logarithmic = {});

    /// Takes in a slice of the trials that it has not seen, and the leaders. Says whether anything has changed.
    bool extend();
    bool isBehind() const { return seen_ < data_->trials().size(); }

    const analysis::Chart& chart() const { return chart_; }
    int task() const { return task_; }
    const Unit& unit() const { return unit_; }
    /// Whether a task has no timed baseline, so that its first timed trial stands in.
    bool usesStandIn() const;
    /// Of the trials and the leaders, whatever the filter.
    const std::optional<analysis::Range>& extent() const { return extent_; }

private:
    /// What a task's speedups are over: its baseline's time, or else that of its first timed trial.
    struct Reference {
        double seconds = 0;
        bool isBaseline = false;
    };

    /// From the unseen trials before `end`. Says whether one that marks depend on has changed.
    bool findReferences(std::size_t end);
    void add(const TrialEntry& trial);
    double include(double y);
    std::optional<double> peak() const;
    /// Each has its y, and the latest trial at that moment.
    std::vector<analysis::ChartPoint> leaderSteps() const;
    void addLeaders();
    void fitAxes();

    const StudyData* data_;
    const Selection* selection_;
    int task_;
    bool byTime_;
    Unit unit_;
    /// One for each task, if all are shown.
    std::vector<Reference> references_;

    analysis::Chart chart_;
    /// One for each lane, in the order in which they first occurred, so that no mark ever moves.
    std::vector<Status> failureKinds_;
    std::optional<analysis::Range> extent_;
    std::size_t seen_ = 0;
    int length_ = 0;
    double lastX_ = 0;
};

} // namespace tw::ui
