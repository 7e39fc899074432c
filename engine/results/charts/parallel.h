#pragma once

#include "engine/results/charts/chart.h"
#include "engine/results/trial_set.h"

// Parallel coordinates: an axis for each knob and one for speed, and a line through them for each trial.
// A height runs from 0 at the foot of an axis to 1 at its top.
namespace tw::analysis {

/// A range of one axis, by value, so that it keeps its meaning as trials arrive.
struct Brush {
    /// Nothing for the axis of speed, whose bounds are seconds.
    std::optional<std::string> knob;
    KnobValue low, high;
};

struct ParallelAxis {
    struct Tick {
        double height = 0;
        std::string label;
    };

    std::string title;
    /// A knob's values, or round speeds.
    std::vector<Tick> ticks;
    /// The heights that its brush covers.
    std::optional<Range> brushed;
};

struct ParallelLine {
    std::int64_t trial = 0;
    /// One for each axis.
    std::vector<float> heights;
    /// From 0 for the slowest of all to 1 for the fastest.
    float speed = 0;
    bool brushed = true;
};

class ParallelPlot {
public:
    ParallelPlot(TrialSet set, const std::vector<Brush>& brushes);

    /// The knobs that vary, then speed, with the fastest at the top.
    const std::vector<ParallelAxis>& axes() const { return axes_; }
    /// A few hundred, in the order to draw them: some that the brushes miss, then a spread of those that they
    /// catch, which ends with the fastest.
    const std::vector<ParallelLine>& lines() const { return lines_; }
    /// The ids of all trials within every brush, drawn or not, in rising order.
    const std::vector<std::int64_t>& caught() const { return caught_; }
    const Unit& unit() const { return unit_; }
    const std::string& note() const { return note_; }
    /// Empty if there is something to draw.
    const std::string& emptyText() const { return emptyText_; }

    /// Of any timed trial of the set.
    std::optional<ParallelLine> lineOfTrial(std::int64_t id) const;

    /// The knob that an axis shows; nothing for speed.
    std::optional<std::string> knobOfAxis(std::size_t axis) const;
    /// Nothing if no value lies between the two heights.
    std::optional<Brush> brushBetween(std::size_t axis, double one, double other) const;

private:
    void addKnobAxes(const std::vector<Brush>& brushes);
    void addSpeedAxis(const std::vector<Brush>& brushes);
    bool catches(std::size_t row, const std::vector<Range>& levels) const;
    void chooseLines(std::vector<std::size_t> rows, std::size_t fastest, std::size_t spread, bool brushed);
    ParallelLine lineOf(std::size_t row) const;
    double heightOf(double seconds) const;
    double secondsAt(double height) const;

    TrialSet set_;
    Unit unit_;
    Range speeds_;
    std::optional<Range> brushedSeconds_;
    /// For each axis but the last, a position in the set's knobs.
    std::vector<std::size_t> columns_;
    std::vector<ParallelAxis> axes_;
    std::vector<ParallelLine> lines_;
    std::vector<std::int64_t> caught_;
    std::string note_, emptyText_;
};

} // namespace tw::analysis
