#pragma once

#include "ui/plots/history.h"

#include <algorithm>

namespace tw::ui {

/// None if the chart has no such series.
inline std::vector<analysis::ChartPoint> pointsOf(const History& history, const std::string& name) {
    const auto found = std::ranges::find(history.chart().series, name, &analysis::Series::name);
    return found == history.chart().series.end() ? std::vector<analysis::ChartPoint>() : found->points;
}

inline const std::vector<analysis::ChartPoint>& pointsOf(const History& history, History::Cloud cloud) {
    return history.chart().series.at(cloud).points;
}

} // namespace tw::ui
