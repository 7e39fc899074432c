#pragma once

#include "engine/analysis/chart.h"
#include "engine/analysis/markup.h"

namespace tw::analysis {

/// An HTML figure: the title, the chart as inline SVG, the legend and the note. Its size has a bound, however many
/// points the chart has. It takes its colours from the report's style sheet.
Markup figureOf(Chart chart);

} // namespace tw::analysis
