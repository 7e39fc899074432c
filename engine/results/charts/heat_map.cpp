#include "engine/results/charts/heat_map.h"

#include "engine/base/text.h"
#include "engine/results/charts/trial_charts.h"
#include "engine/results/charts/wording.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace tw::analysis {
namespace {

/// Fills the axis, and gives each of the knob's values its position there, or -1.
std::vector<std::ptrdiff_t> layOutHeatAxis(HeatAxis& axis, std::string& note, const TrialSet& set,
                                           const KnobColumn& knob, std::size_t most) {
    std::vector<double> best(knob.values.size(), std::numeric_limits<double>::infinity());
    for (std::size_t row = 0; row < set.trials.size(); ++row) {
        if (set.trials[row].timed()) {
            best[knob.levels[row]] = std::min(best[knob.levels[row]], set.trials[row].seconds);
        }
    }
    std::vector<std::size_t> kept(knob.values.size());
    std::iota(kept.begin(), kept.end(), std::size_t{0});
    if (kept.size() > most) {
        note += concat(" Only the best ", most, " of the ", kept.size(), " values of ", knob.name, " are shown.");
        std::ranges::sort(kept, {}, [&](std::size_t level) { return std::pair(best[level], level); });
        kept.resize(most);
        std::ranges::sort(kept);
    }
    axis = {knob.name, transformed(kept, [&](std::size_t level) { return knob.values[level]; })};
    std::vector<std::ptrdiff_t> positions(knob.values.size(), -1);
    for (std::ptrdiff_t position = 0; const std::size_t level : kept) {
        positions[level] = position++;
    }
    return positions;
}

void fitHeatScale(HeatMap& map) {
    constexpr double leastSpread = 1.2;
    for (const HeatCell& cell : map.cells) {
        if (cell.timed()) {
            map.bestSeconds = map.bestSeconds > 0 ? std::min(map.bestSeconds, cell.seconds) : cell.seconds;
            map.worstSeconds = std::max(map.worstSeconds, cell.seconds);
        }
    }
    map.worstSeconds = std::max(map.worstSeconds, leastSpread * map.bestSeconds);
}

} // namespace

double HeatMap::heatOf(const HeatCell& cell) const {
    return cell.timed() ? (worstSeconds / cell.seconds - 1) / (worstSeconds / bestSeconds - 1) : 0;
}

std::array<std::string, 2> knobsForHeatMap(const TrialSet& set, std::array<std::string, 2> wanted) {
    std::vector<std::string> others;
    if (set.knob(wanted[0]) == nullptr || set.knob(wanted[1]) == nullptr || wanted[0] == wanted[1]) {
        others = transformed(importanceOf(set).knobs, &KnobImportance::knob);
        std::vector<const KnobColumn*> byValues = transformed(set.knobs, [](const KnobColumn& knob) { return &knob; });
        std::ranges::sort(byValues, {}, [&](const KnobColumn* knob) {
            return std::pair(-std::ssize(knob->values), knob - set.knobs.data());
        });
        for (const KnobColumn* knob : byValues) {
            others.push_back(knob->name);
        }
    }
    for (const std::size_t side : {0, 1}) {
        const auto isFree = [&](const std::string& name) { return name != wanted[1 - side]; };
        if (set.knob(wanted[side]) == nullptr || (side == 1 && !isFree(wanted[side]))) {
            const auto next = std::ranges::find_if(others, isFree);
            wanted[side] = next == others.end() ? "" : *next;
        }
    }
    return wanted;
}

HeatMap heatMapOf(const TrialSet& set, const std::array<std::string, 2>& knobs, std::size_t mostColumns,
                  std::size_t mostRows) {
    HeatMap map{.title = "Heat map", .unit = unitFor(set)};
    const KnobColumn *across = set.knob(knobs[0]), *down = set.knob(knobs[1]);
    if (set.trials.empty() || across == nullptr || down == nullptr) {
        map.emptyText = set.trials.empty() ? whyNothingIsTimed(set) : "A heat map needs a task with two knobs.";
        return map;
    }
    map.title = concat("Best ", map.unit.title());
    map.note = concat("Each cell is the ", map.unit.best(), " of its trials, as first timed.");
    const auto columns = layOutHeatAxis(map.columns, map.note, set, *across, mostColumns);
    const auto rows = layOutHeatAxis(map.rows, map.note, set, *down, mostRows);
    map.cells.resize(map.columns.values.size() * map.rows.values.size());
    for (std::size_t index = 0; index < set.trials.size(); ++index) {
        const std::ptrdiff_t column = columns[across->levels[index]], row = rows[down->levels[index]];
        if (column < 0 || row < 0) {
            continue;
        }
        const TrialFacts& trial = set.trials[index];
        HeatCell& cell = map.cells[row * std::ssize(map.columns.values) + column];
        if (cell.trials == 0 || (trial.timed() && (!cell.timed() || trial.seconds < cell.seconds))) {
            cell.trial = trial.id;
            cell.seconds = trial.seconds;
        }
        ++cell.trials;
        cell.failures += trial.timed() ? 0 : 1;
    }
    fitHeatScale(map);
    return map;
}

} // namespace tw::analysis
