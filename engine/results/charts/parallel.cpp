#include "engine/results/charts/parallel.h"

#include "engine/base/text.h"
#include "engine/results/charts/trial_charts.h"
#include "engine/results/charts/wording.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw::analysis {
namespace {

constexpr std::size_t fastestLines = 60, spreadLines = 240, missedLines = 120;
constexpr std::size_t mostKnobAxes = 24;

/// Each value has an equal band of its axis, and sits in the middle of it.
double heightOfLevel(double level, std::size_t values) {
    return (level + 0.5) / static_cast<double>(values);
}

const Brush* brushOf(const std::vector<Brush>& brushes, const std::optional<std::string>& knob) {
    const auto found = std::ranges::find(brushes, knob, &Brush::knob);
    return found == brushes.end() ? nullptr : &*found;
}

/// The first and the last level within the knob's brush.
Range levelsWithin(const KnobColumn& column, const Brush* brush) {
    const auto& values = column.values;
    const auto first = brush != nullptr ? std::ranges::lower_bound(values, brush->low, comesBefore) : values.begin();
    const auto end = brush != nullptr ? std::ranges::upper_bound(values, brush->high, comesBefore) : values.end();
    return {static_cast<double>(first - values.begin()), static_cast<double>(end - values.begin() - 1)};
}

} // namespace

ParallelPlot::ParallelPlot(TrialSet set, const std::vector<Brush>& brushes)
    : set_(std::move(set)), unit_(unitFor(set_)), emptyText_(whyNothingIsTimed(set_)) {
    addKnobAxes(brushes);
    addSpeedAxis(brushes);
    if (emptyText_.empty() && columns_.empty()) {
        emptyText_ = "No knob varies among these trials.";
    }
    std::vector<Range> levels;
    levels.reserve(set_.knobs.size());
    for (const KnobColumn& column : set_.knobs) {
        levels.push_back(levelsWithin(column, brushOf(brushes, column.name)));
    }
    std::vector<std::size_t> within, missed;
    for (std::size_t row = 0; row < set_.trials.size(); ++row) {
        const bool isCaught = catches(row, levels);
        if (isCaught) {
            caught_.push_back(set_.trials[row].id);
        }
        if (set_.trials[row].timed()) {
            (isCaught ? within : missed).push_back(row);
        }
    }
    note_ = concat(counted(within.size(), "timed trial"), brushes.empty() ? "" : " within the brushes",
                   within.size() > fastestLines + spreadLines ? concat("; the ", unit_.best(), " ", fastestLines,
                                                                       " and a spread of ", spreadLines, " are drawn.")
                                                              : ".",
                   note_);
    chooseLines(std::move(missed), 0, missedLines, false);
    chooseLines(std::move(within), fastestLines, spreadLines, true);
}

void ParallelPlot::addKnobAxes(const std::vector<Brush>& brushes) {
    std::size_t hidden = 0;
    for (std::size_t position = 0; position < set_.knobs.size(); ++position) {
        const KnobColumn& column = set_.knobs[position];
        const Brush* brush = brushOf(brushes, column.name);
        if (brush == nullptr && (!column.varies() || columns_.size() >= mostKnobAxes)) {
            hidden += column.varies() ? 1 : 0;
            continue;
        }
        columns_.push_back(position);
        ParallelAxis& axis = axes_.emplace_back(ParallelAxis{column.name});
        const std::size_t values = column.values.size();
        for (std::size_t level = 0; level < values; ++level) {
            axis.ticks.push_back({heightOfLevel(static_cast<double>(level), values), labelOf(column.values[level])});
        }
        if (brush != nullptr && values > 0) {
            const Range levels = levelsWithin(column, brush);
            axis.brushed = {heightOfLevel(levels.low - 0.5, values), heightOfLevel(levels.high + 0.5, values)};
        }
    }
    note_ = hidden == 0 ? "" : concat(" There is no room for ", counted(hidden, "more knob"), ".");
}

void ParallelPlot::addSpeedAxis(const std::vector<Brush>& brushes) {
    double low = std::numeric_limits<double>::infinity(), high = 0;
    for (const TrialFacts& trial : set_.trials) {
        if (trial.timed()) {
            low = std::min(low, unit_.valueOf(trial.seconds));
            high = std::max(high, unit_.valueOf(trial.seconds));
        }
    }
    speeds_ = high > 0 ? Range{low / 1.01, high * 1.01} : Range{1, 10};
    ParallelAxis& axis = axes_.emplace_back(ParallelAxis{unit_.title()});
    for (const double tick : ticksOf(axisOf(unit_), speeds_, 6)) {
        axis.ticks.push_back({heightOf(unit_.costOf(tick)), shortNumber(tick)});
    }
    std::ranges::sort(axis.ticks, {}, &ParallelAxis::Tick::height);
    if (const Brush* brush = brushOf(brushes, std::nullopt)) {
        brushedSeconds_ = {std::get<double>(brush->low), std::get<double>(brush->high)};
        axis.brushed = {heightOf(brushedSeconds_->high), heightOf(brushedSeconds_->low)};
    }
}

bool ParallelPlot::catches(std::size_t row, const std::vector<Range>& levels) const {
    const auto isWithin = [](double value, Range range) { return value >= range.low && value <= range.high; };
    const TrialFacts& trial = set_.trials[row];
    return (!brushedSeconds_ || (trial.timed() && isWithin(trial.seconds, *brushedSeconds_))) &&
           std::ranges::all_of(
               columns_, [&](std::size_t column) { return isWithin(set_.knobs[column].levels[row], levels[column]); });
}

void ParallelPlot::chooseLines(std::vector<std::size_t> rows, std::size_t fastest, std::size_t spread, bool brushed) {
    std::ranges::sort(rows, [&](std::size_t one, std::size_t other) {
        return std::pair(set_.trials[one].seconds, one) > std::pair(set_.trials[other].seconds, other);
    });
    const auto add = [&](std::size_t rank) { lines_.emplace_back(lineOf(rows[rank])).brushed = brushed; };
    const std::size_t others = rows.size() - std::min(fastest, rows.size()), drawn = std::min(spread, others);
    for (std::size_t index = 0; index < drawn; ++index) {
        add(index * others / drawn);
    }
    for (std::size_t rank = others; rank < rows.size(); ++rank) {
        add(rank);
    }
}

ParallelLine ParallelPlot::lineOf(std::size_t row) const {
    ParallelLine line{.trial = set_.trials[row].id, .speed = static_cast<float>(heightOf(set_.trials[row].seconds))};
    for (const std::size_t column : columns_) {
        const KnobColumn& knob = set_.knobs[column];
        line.heights.push_back(static_cast<float>(heightOfLevel(knob.levels[row], knob.values.size())));
    }
    line.heights.push_back(line.speed);
    return line;
}

std::optional<ParallelLine> ParallelPlot::lineOfTrial(std::int64_t id) const {
    const auto found = std::ranges::lower_bound(set_.trials, id, {}, &TrialFacts::id);
    if (found == set_.trials.end() || found->id != id || !found->timed()) {
        return std::nullopt;
    }
    return lineOf(found - set_.trials.begin());
}

double ParallelPlot::heightOf(double seconds) const {
    const double fraction = std::clamp(fractionOf(unit_.valueOf(seconds), axisOf(unit_), speeds_), 0.0, 1.0);
    return unit_.lessIsBetter ? 1 - fraction : fraction;
}

/// The ends of the axis are open, so that a brush that reaches the top takes in a new best.
double ParallelPlot::secondsAt(double height) const {
    if (height <= 0 || height >= 1) {
        return height <= 0 ? std::numeric_limits<double>::infinity() : 0;
    }
    return unit_.costOf(unit_.lessIsBetter ? speeds_.high * std::pow(speeds_.low / speeds_.high, height)
                                           : std::lerp(speeds_.low, speeds_.high, height));
}

std::optional<std::string> ParallelPlot::knobOfAxis(std::size_t axis) const {
    return axis < columns_.size() ? std::optional(set_.knobs[columns_[axis]].name) : std::nullopt;
}

std::optional<Brush> ParallelPlot::brushBetween(std::size_t axis, double one, double other) const {
    const double low = std::min(one, other), high = std::max(one, other);
    if (axis >= columns_.size()) {
        return Brush{std::nullopt, secondsAt(high), secondsAt(low)};
    }
    const KnobColumn& column = set_.knobs[columns_[axis]];
    const auto count = static_cast<double>(column.values.size());
    const double first = std::max(std::ceil(low * count - 0.5), 0.0);
    const double last = std::min(std::floor(high * count - 0.5), count - 1);
    if (first > last) {
        return std::nullopt;
    }
    return Brush{column.name, column.values[static_cast<std::size_t>(first)],
                 column.values[static_cast<std::size_t>(last)]};
}

} // namespace tw::analysis
