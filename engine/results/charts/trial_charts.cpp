#include "engine/results/charts/trial_charts.h"

#include "engine/base/text.h"
#include "engine/results/charts/wording.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw::analysis {
namespace {

/// Spreads a value's trials sideways. It follows from the id, so a mark stays put as more arrive.
double jitterOf(std::int64_t id) {
    constexpr double goldenRatio = 0.6180339887498949, width = 0.6;
    return width * (std::fmod(static_cast<double>(id) * goldenRatio, 1.0) - 0.5);
}

void addBaseline(Chart& chart, const TrialSet& set, const Unit& unit) {
    if (!set.leads.empty() && set.leads.back().baseline) {
        const double y = unit.valueOf(set.leads.back().baseline->seconds);
        chart.series.push_back({"Baseline", Style::Level, Ink::Text, Dash::Dashed, {{0, y}}});
    }
}

/// Adds the timed trials as dots and the others as crosses.
template <typename Position>
void addTrials(Chart& chart, const TrialSet& set, const Unit& unit, const Position& xOfRow) {
    Series timed{"Trial"}, failed{"Failed", Style::Crosses, Ink::Failure};
    for (std::size_t row = 0; row < set.trials.size(); ++row) {
        const TrialFacts& trial = set.trials[row];
        (trial.timed() ? timed : failed)
            .points.push_back({xOfRow(row), trial.timed() ? unit.valueOf(trial.seconds) : 0, trial.id});
    }
    chart.series.push_back(std::move(timed));
    if (!failed.points.empty()) {
        chart.series.push_back(std::move(failed));
    }
}

void addSummaries(Chart& chart, const TrialSet& set, const KnobColumn& knob, const Unit& unit) {
    std::vector<std::vector<const TrialFacts*>> byValue(knob.values.size());
    for (std::size_t row = 0; row < set.trials.size(); ++row) {
        if (set.trials[row].timed()) {
            byValue[knob.levels[row]].push_back(&set.trials[row]);
        }
    }
    Series median{"Median", Style::Line, Ink::Violet}, fastest{unit.ofTime ? "Fastest" : "Best", Style::Rings};
    for (std::size_t level = 0; level < byValue.size(); ++level) {
        std::vector<const TrialFacts*>& trials = byValue[level];
        if (trials.empty()) {
            continue;
        }
        std::ranges::sort(trials, {}, &TrialFacts::seconds);
        const auto x = static_cast<double>(level);
        const double middle = (trials[trials.size() / 2]->seconds + trials[(trials.size() - 1) / 2]->seconds) / 2;
        median.points.push_back({x, unit.valueOf(middle)});
        fastest.points.push_back({x + jitterOf(trials[0]->id), unit.valueOf(trials[0]->seconds), trials[0]->id});
    }
    // Among more values than this, the summaries would hide the trials that they sum up.
    constexpr std::size_t mostValues = 64;
    if (!fastest.points.empty() && knob.values.size() <= mostValues) {
        chart.series.push_back(std::move(median));
        chart.series.push_back(std::move(fastest));
    }
}

} // namespace

Unit unitFor(const TrialSet& set) {
    double fastest = std::numeric_limits<double>::infinity(), slowest = 0;
    for (const TrialFacts& trial : set.trials) {
        fastest = trial.timed() ? std::min(fastest, trial.seconds) : fastest;
        slowest = std::max(slowest, trial.seconds);
    }
    return unitOf(set.task).fitting(std::min(slowest, 10 * fastest));
}

std::string whyNothingIsTimed(const TrialSet& set) {
    if (std::ranges::any_of(set.trials, &TrialFacts::timed)) {
        return {};
    }
    return set.trials.empty() ? "There are no trials to show." : "None of these trials succeeded, so none has a time.";
}

Chart importanceChart(const Importance& importance, std::size_t mostKnobs) {
    Chart chart{.title = "Which knobs mattered", .x = {"Share of the variation in time (%)"}};
    if (importance.knobs.empty()) {
        chart.emptyText = explanationOf(importance);
        return chart;
    }
    chart.note = explanationOf(importance);
    if (importance.knobs.size() > mostKnobs) {
        chart.note += concat(" Not shown: ", counted(importance.knobs.size() - mostKnobs, "lesser knob"), ".");
    }
    Series clear{"Mattered", Style::Bars}, unclear{"No clear effect", Style::Bars, Ink::Muted};
    for (std::size_t row = 0; row < std::min(mostKnobs, importance.knobs.size()); ++row) {
        const KnobImportance& knob = importance.knobs[row];
        Series& bars = knob.mattered() ? clear : unclear;
        bars.points.push_back({.x = 100 * knob.share, .y = static_cast<double>(row), .error = 100 * knob.error});
        bars.labels.push_back(knob.share < 0.005 ? "<1%" : percent(knob.share));
        chart.y.categories.push_back(knob.knob);
    }
    chart.series = {clear, unclear};
    std::erase_if(chart.series, [](const Series& bars) { return bars.points.empty(); });
    return chart;
}

std::string knobToShow(const TrialSet& set, const std::string& wanted) {
    if (set.knob(wanted) != nullptr || set.knobs.empty()) {
        return wanted;
    }
    const auto varying = std::ranges::find_if(set.knobs, &KnobColumn::varies);
    return (varying == set.knobs.end() ? set.knobs.front() : *varying).name;
}

Chart knobChart(const TrialSet& set, const std::string& knob) {
    const Unit unit = unitFor(set);
    Chart chart{.title = concat(unit.quantity(), " against ", knob.empty() ? "one knob" : knob),
                .x = Axis{knob},
                .y = axisOf(unit)};
    const KnobColumn* column = set.knob(knob);
    if (set.trials.empty() || column == nullptr) {
        chart.emptyText = set.trials.empty() ? whyNothingIsTimed(set) : "These trials have no knobs.";
        return chart;
    }
    chart.note =
        concat(counted(set.trials.size(), "trial"), " over ", counted(column->values.size(), "value"),
               ". The other knobs vary too. ", unit.lessIsBetter ? "Lower" : "Higher", " is ", unit.better(), ".");
    for (const KnobValue& value : column->values) {
        chart.x.categories.push_back(labelOf(value));
    }
    addTrials(chart, set, unit, [&](std::size_t row) { return column->levels[row] + jitterOf(set.trials[row].id); });
    addBaseline(chart, set, unit);
    addSummaries(chart, set, *column, unit);
    return chart;
}

Chart progressChart(const TrialSet& set) {
    const Unit unit = unitFor(set);
    Chart chart{.title = "Progress",
                .emptyText = whyNothingIsTimed(set),
                .x = Axis{.title = "Trials", .quantity = Quantity::Count},
                .y = axisOf(unit)};
    if (!chart.emptyText.empty()) {
        return chart;
    }
    chart.note = "Each trial as it was first timed. The line is the leader, as timed in turn with its rivals.";
    addTrials(chart, set, unit, [](std::size_t row) { return static_cast<double>(row + 1); });
    addBaseline(chart, set, unit);
    if (set.leads.empty()) {
        return chart;
    }
    const auto countUpTo = [&](std::int64_t id) {
        return static_cast<double>(std::ranges::upper_bound(set.trials, id, {}, &TrialFacts::id) - set.trials.begin());
    };
    Series best{"Best so far", Style::Steps, Ink::Violet};
    double x = 1;
    for (const Lead& lead : set.leads) {
        x = std::max(x, countUpTo(lead.afterTrial));
        best.points.push_back({x, unit.valueOf(lead.seconds)});
    }
    const Lead& last = set.leads.back();
    best.points.push_back({static_cast<double>(set.trials.size()), unit.valueOf(last.seconds)});
    chart.series.push_back(std::move(best));
    if (const auto winner = std::ranges::find(set.trials, last.trial, &TrialFacts::id); winner != set.trials.end()) {
        chart.series.push_back({"Winner",
                                Style::Rings,
                                Ink::Violet,
                                Dash::Solid,
                                {{countUpTo(last.trial), unit.valueOf(winner->seconds), last.trial}}});
    }
    return chart;
}

} // namespace tw::analysis
