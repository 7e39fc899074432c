#pragma once

#include "engine/actions/report/markup.h"
#include "engine/results/charts/chart.h"

namespace tw::analysis {

/// An HTML figure: the title, the chart as inline SVG, the legend and the note. Its size has a bound, however many
/// points the chart has. It takes its colours from the report's style sheet.
Markup figureOf(Chart chart);

} // namespace tw::analysis
