#include "engine/results/charts/mix_chart.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cmath>

namespace tw::analysis {

Chart mixChart(const MixResults& results) {
    const PrecisionSearch& search = results.search;
    Chart chart{.title = "Time against error"};
    if (search.mixes.empty()) {
        chart.emptyText = "The mixes appear here as they are measured, after the layers.";
        return chart;
    }
    const Unit unit = Unit::seconds().fitting(search.mixes.front().seconds);
    const auto pointOf = [&](std::size_t mix) {
        return ChartPoint{100 * search.mixes[mix].error, unit.valueOf(search.mixes[mix].seconds),
                          static_cast<std::int64_t>(mix) + 1};
    };
    Series within{"Within", Style::Dots}, beyond{"Beyond", Style::Diamonds, Ink::Muted};
    Series chosen{"Chosen", Style::Stars, Ink::Violet};
    within.help = beyond.help = results.marginSentence();
    double largestError = results.maxError, longest = 0;
    for (std::size_t position = 0; position < search.mixes.size(); ++position) {
        const Mix& mix = search.mixes[position];
        if (std::isfinite(mix.error)) {
            Series& series = position == results.chosen ? chosen : results.admits(mix) ? within : beyond;
            series.points.push_back(pointOf(position));
            series.labels.push_back(search.captionOf(position));
            largestError = std::max(largestError, mix.error);
            longest = std::max(longest, unit.valueOf(mix.seconds));
        }
    }
    Series frontier{"Frontier", Style::Steps, Ink::Teal, Dash::Solid, transformed(search.frontier(), pointOf)};
    if (!frontier.points.empty()) {
        frontier.points.push_back({100 * largestError, frontier.points.back().y});
    }
    frontier.help = "The least time that was measured within each error.";
    const double budget = 100 * results.maxError;
    const Series line{"Budget", Style::Line, Ink::Failure, Dash::Dashed, {{budget, 0}, {budget, 1.06 * longest}}};

    // One mix that is far off would squeeze those near the budget into a corner. Zooming out shows it.
    const double shown = 100 * std::min(largestError, 4 * results.maxError);
    const auto hidden =
        std::ranges::count_if(search.mixes, [&](const Mix& mix) { return !(100 * mix.error <= 1.06 * shown); });
    chart.x = {.title = hidden == 0 ? "Error (%)"
                                    : concat("Error (%) · ", hidden, hidden == 1 ? " mix lies" : " mixes lie",
                                             " further right"),
               .range = Range{-0.03 * shown, 1.06 * shown}};
    chart.y = {.title = "Untuned time (" + unit.name + ")", .range = Range{0, 1.06 * longest}};
    chart.series = {frontier, line, beyond, within, chosen};
    std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
    return chart;
}

} // namespace tw::analysis
