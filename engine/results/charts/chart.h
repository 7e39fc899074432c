#pragma once

#include "engine/trial/score.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// A chart as plain values. The window draws it on a canvas, and the report as SVG.
namespace tw::analysis {

/// Colours by their part. No two differ only as red and green do.
enum class Ink { Accent, Failure, Teal, Violet, Text, Muted };

enum class Style {
    Dots,
    Diamonds,
    Stars,
    /// Larger than dots, and hollow.
    Rings,
    /// Failures, which lie along the bottom. Their y is their lane, if the chart has lanes.
    Crosses,
    Line,
    /// Each y holds until the next x.
    Steps,
    /// A line across the chart at its one point's y.
    Level,
    /// From zero to x, in row y.
    Bars,
};

enum class Dash { Solid, Dashed, DashDot };

struct ChartPoint {
    double x = 0, y = 0;
    /// The trial that a click selects, or zero.
    std::int64_t trial = 0;
    /// Half the width of a bar's error bar.
    double error = 0;

    bool operator==(const ChartPoint&) const = default;
};

struct Series {
    /// For the legend; empty to stay out of it.
    std::string name;
    Style style = Style::Dots;
    Ink ink = Ink::Accent;
    Dash dash = Dash::Solid;
    std::vector<ChartPoint> points;
    /// None, or one for each point: written beside a bar, and shown on pointing at a mark.
    std::vector<std::string> labels;
    /// More than the legend has room for.
    std::string help;

    bool isLine() const { return style == Style::Line || style == Style::Steps || style == Style::Level; }
    /// Whether it has a bare mark for each trial. Its points, of which there may be a million, are in the order tried.
    bool isCloud() const {
        return labels.empty() && (style == Style::Dots || style == Style::Diamonds || style == Style::Crosses);
    }
    /// Null if the trial has no mark here.
    const ChartPoint* markOf(std::int64_t trial) const;

    bool operator==(const Series&) const = default;
};

struct Range {
    double low = 0, high = 1;
};

/// What an axis counts, which decides its ticks.
enum class Quantity {
    Number,
    /// Whole numbers, however far one zooms in.
    Count,
    /// A wait, in round seconds, minutes or hours.
    Wait,
    /// Seconds, each tick in the unit that fits it.
    Time,
};

struct Axis {
    std::string title;
    bool logarithmic = false;
    /// The names of positions 0, 1, 2 and so on: left to right, or top to bottom. Empty for numbers.
    std::vector<std::string> categories;
    Quantity quantity = Quantity::Number;
    /// What to show, if the points are not to decide it.
    std::optional<Range> range;
    /// Otherwise a linear one spans only what it shows.
    bool showsZero = true;
};

/// The values, with a little room at each end.
Range spanning(Range values);

struct Chart {
    std::string title;
    /// How to read it.
    std::string note;
    /// Why there is nothing to draw, and what would help.
    std::string emptyText;
    Axis x, y;
    /// Later ones lie on top.
    std::vector<Series> series;
    /// The names of the rows of a strip under the chart, for its crosses.
    std::vector<std::string> lanes;
    /// As a part of a row.
    double barThickness = 0.62;

    /// What shows every point, with a margin.
    Range xRange() const;
    Range yRange() const;

    /// Drops marks that would hide one another on a grid of this size. Outliers and the extremes stay.
    void thin(int columns, int rows);
};

/// Round numbers within the range, about `count` of them.
std::vector<double> ticksOf(const Axis& axis, Range range, int count);

/// From 0 at the range's low end to 1 at its high end.
double fractionOf(double value, const Axis& axis, Range range);

/// For times it is logarithmic, since a few bad trials would otherwise flatten the rest. A program's score may have
/// either sign, and its gains may be small beside it.
inline Axis axisOf(const Unit& unit) {
    return {.title = unit.title(), .logarithmic = unit.isTime(), .showsZero = unit.ofTime};
}

} // namespace tw::analysis
