#include "engine/results/charts/overlay.h"

#include "engine/base/text.h"
#include "engine/results/charts/wording.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <utility>

namespace tw::analysis {
namespace {

constexpr std::array curveInks{Ink::Accent, Ink::Failure, Ink::Teal, Ink::Violet, Ink::Text};
/// Each ink is used solid, then dashed.
constexpr std::size_t mostCurves = 2 * curveInks.size();

/// With what else sets the conditions apart from those shown, where the place alone does not.
std::string distinctPlace(const RunConditions& conditions, const RunConditions& shown, const std::vector<Run>& runs) {
    const bool isHere = placeText(conditions) == placeText(shown);
    std::vector<std::string> parts{placeText(conditions)};
    if (isHere && conditions.timing != shown.timing) {
        parts.push_back(concat(conditions.timing, " timing"));
    }
    if (!conditions.imported() && !shown.imported() && conditions.generator != shown.generator) {
        const auto generatorOf = [](const Run& run) { return run.conditions.generator; };
        parts.push_back(concat("code of run ", std::ranges::find(runs, conditions.generator, generatorOf)->id));
    }
    parts.erase(parts.begin(), parts.begin() + (isHere && parts.size() > 1 ? 1 : 0));
    return join(parts, " · ");
}

std::string curveName(const Run& run, const std::vector<Run>& runs, Grouping grouping, const RunConditions& shown,
                      const std::string& study) {
    std::string place = distinctPlace(run.conditions, shown, runs);
    const std::string elsewhere = run.conditions == shown ? "" : concat(" (", place, ")");
    switch (grouping) {
    case Grouping::Runs:
        return concat("Run ", run.firstRun, ", ", tunerOf(run), elsewhere);
    case Grouping::Tuners:
        return tunerOf(run) + elsewhere;
    case Grouping::Studies:
        return study + elsewhere;
    case Grouping::Devices:
        break;
    }
    return place;
}

std::string hintFor(Grouping grouping) {
    constexpr std::array hints{"Start another run on this study to compare the two.",
                               "Start a run with another tuner on this study to compare the two.",
                               "Tune on another device, or with another number of threads, to compare the two.",
                               "Add another study of this task to compare the two."};
    return hints.at(static_cast<std::size_t>(grouping));
}

/// The time that went by until a trial ended.
struct Spent {
    std::int64_t trial = 0;
    double seconds = 0;
};

void addStep(Curve& curve, const Lead& lead) {
    if (curve.steps.empty() || curve.steps.back().trial != lead.trial || curve.steps.back().seconds != lead.seconds) {
        curve.steps.push_back({curve.trials, curve.elapsed, lead.seconds, lead.trial});
    }
}

void addCurve(Chart& chart, const Curve& curve, std::size_t index, const Unit& unit, bool byTime) {
    const Ink ink = curveInks[index % curveInks.size()];
    const double best = curve.steps.back().seconds;
    Series line{concat(curve.name, ": ", unit.score(best).text()), Style::Steps, ink,
                index < curveInks.size() ? Dash::Solid : Dash::Dashed};
    Series marks{.ink = ink};
    for (const Curve::Step& step : curve.steps) {
        marks.points.push_back({byTime ? step.elapsed : step.trials, unit.valueOf(step.seconds), step.trial});
        marks.labels.push_back(concat(curve.name, ": ", unit.measured().score(step.seconds).text(), " after ",
                                      counted(static_cast<std::size_t>(step.trials), "trial")));
    }
    line.points = marks.points;
    line.points.push_back({byTime ? curve.elapsed : curve.trials, unit.valueOf(best)});
    chart.series.push_back(std::move(line));
    chart.series.push_back(std::move(marks));
}

} // namespace

std::vector<Curve> curvesOf(const TrialSet& set, const std::vector<Run>& runs, Grouping grouping,
                            const RunConditions& shown, const std::string& study) {
    struct Position {
        std::size_t curve = 0;
        double clock = 0;
        std::vector<Spent> marks;
    };
    std::vector<Run> ordered = runs;
    std::ranges::sort(ordered, {}, [](const Run& run) { return std::pair(run.startedAt, run.id); });
    std::vector<Curve> curves;
    std::map<std::int64_t, Position> states;
    for (const Run& run : ordered) {
        const std::string name = curveName(run, ordered, grouping, shown, study);
        const auto position = static_cast<std::size_t>(std::ranges::find(curves, name, &Curve::name) - curves.begin());
        if (position == curves.size()) {
            curves.push_back({name});
        }
        states[run.id] = {position, run.startedAt};
    }
    for (const TrialFacts& trial : set.trials) {
        if (const auto state = states.find(trial.run); state != states.end()) {
            // An imported run starts when it is imported, after its trials: its clock starts with the first of them.
            const double before = std::exchange(state->second.clock, trial.finishedAt);
            state->second.marks.push_back({trial.id, before > 0 ? std::max(trial.finishedAt - before, 0.0) : 0});
        }
    }
    std::vector<std::pair<RunConditions, Lead>> inherited;
    for (const Run& run : ordered) {
        Position& state = states.at(run.id);
        Curve& curve = curves[state.curve];
        auto holder = std::ranges::find(inherited, run.conditions, &std::pair<RunConditions, Lead>::first);
        if (holder != inherited.end() && !state.marks.empty()) {
            addStep(curve, holder->second);
        }
        auto mark = state.marks.begin();
        const auto advanceTo = [&](std::int64_t trial) {
            for (; mark != state.marks.end() && mark->trial <= trial; ++mark) {
                curve.trials += 1;
                curve.elapsed += mark->seconds;
            }
        };
        for (const Lead& lead : set.leads) {
            if (lead.run == run.id) {
                advanceTo(lead.afterTrial);
                addStep(curve, lead);
                holder = holder == inherited.end() ? inherited.emplace(holder, run.conditions, lead) : holder;
                holder->second = lead;
            }
        }
        advanceTo(std::numeric_limits<std::int64_t>::max());
    }
    std::erase_if(curves, [](const Curve& curve) { return curve.steps.empty(); });
    return curves;
}

std::vector<Lead> leadsAmong(const TrialSet& set, const std::vector<std::int64_t>& ids, const std::vector<Run>& runs) {
    // What was the fastest of its run so far, by run.
    std::map<std::int64_t, std::vector<Lead>> records;
    for (const TrialFacts& trial : set.trials) {
        std::vector<Lead>& own = records[trial.run];
        if (trial.timed() && (own.empty() || trial.seconds < own.back().seconds) &&
            std::ranges::binary_search(ids, trial.id)) {
            own.push_back({.trial = trial.id, .seconds = trial.seconds, .run = trial.run, .afterTrial = trial.id});
        }
    }
    std::vector<Run> ordered = runs;
    std::ranges::sort(ordered, {}, [](const Run& run) { return std::pair(run.startedAt, run.id); });
    std::vector<Lead> leads;
    for (const RunConditions& conditions : conditionsOf(ordered)) {
        double least = std::numeric_limits<double>::infinity();
        for (const Run& run : ordered) {
            for (const Lead& lead : records[run.id]) {
                if (run.conditions == conditions && lead.seconds < least) {
                    least = leads.emplace_back(lead).seconds;
                }
            }
        }
    }
    return leads;
}

Chart overlayChart(const Task& task, std::vector<Curve> curves, Grouping grouping, bool byTime, bool filtered) {
    constexpr std::array subjects{"run", "tuner", "device", "study"};
    Chart chart{.title = concat("Best so far, by ", subjects.at(static_cast<std::size_t>(grouping))),
                .x = Axis{.title = byTime ? "Time since the search began (s)" : "Trials",
                          .quantity = byTime ? Quantity::Number : Quantity::Count}};
    const std::size_t untimed = byTime ? std::erase_if(curves, [](const Curve& one) { return one.elapsed <= 0; }) : 0;
    if (curves.empty()) {
        chart.emptyText = untimed > 0 ? "These trials have no clock times. Plot them by trial instead."
                          : filtered  ? "No timed trial matches the filter."
                                      : "There are no timed trials to show.";
        return chart;
    }
    chart.note = filtered ? "Each mark is a new best among the trials that the filter shows, as first timed."
                 : curves.size() + untimed == 1 ? hintFor(grouping)
                                                : "Each mark is a new leader, or a verdict.";
    if (untimed > 0) {
        chart.note += concat(" Not shown: ", untimed, " without clock times.");
    }
    if (curves.size() > mostCurves) {
        chart.note += concat(" Only the latest ", mostCurves, " of ", curves.size(), " are shown.");
        curves.erase(curves.begin(), curves.end() - mostCurves);
    }
    const Unit unit = unitOf(task).fitting(curves.front().steps.back().seconds);
    chart.y = axisOf(unit);
    for (std::size_t index = 0; index < curves.size(); ++index) {
        addCurve(chart, curves[index], index, unit, byTime);
    }
    return chart;
}

} // namespace tw::analysis
