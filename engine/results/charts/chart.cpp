#include "engine/results/charts/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace tw::analysis {
namespace {

struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void add(double value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }

    Range padded(const Axis& axis, double marginBelow) const {
        if (!axis.categories.empty()) {
            return {-0.5, static_cast<double>(axis.categories.size()) - 0.5};
        }
        if (!axis.showsZero && !axis.logarithmic && low <= high) {
            return spanning({low, high});
        }
        if (low > high || high <= 0) {
            return {axis.logarithmic ? 0.1 : 0, 1};
        }
        if (axis.logarithmic) {
            const double least = low > 0 ? low : high / 1e4;
            const double margin = std::max(std::pow(high / least, 0.07), 1.1);
            return {least / margin, high * margin};
        }
        return {-marginBelow * high, 1.06 * high};
    }
};

double roundStep(double rough, Quantity quantity) {
    constexpr std::array waits{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14'400, 21'600, 43'200};
    if (quantity == Quantity::Wait) {
        const auto wait = std::ranges::find_if(waits, [rough](int step) { return rough <= 1.2 * step; });
        return wait != waits.end() ? *wait : 86'400 * std::ceil(rough / 86'400);
    }
    rough = quantity == Quantity::Count ? std::max(rough, 1.0) : rough;
    const double power = std::pow(10.0, std::floor(std::log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2.5 * power ? 2 : rough <= 6 * power ? 5 : 10);
}

std::vector<double> linearTicks(Range range, int count, Quantity quantity) {
    const double step = roundStep((range.high - range.low) / std::max(count, 1), quantity);
    const double first = std::ceil(range.low / step);
    std::vector<double> ticks;
    for (int index = 0; index <= 3 * count && (first + index) * step <= range.high; ++index) {
        ticks.push_back((first + index) * step);
    }
    return ticks;
}

std::vector<double> logarithmicTicks(Range range, int count) {
    const double decades = std::log10(range.high / range.low);
    if (decades < 0.8) {
        return linearTicks(range, count, Quantity::Number);
    }
    const int stride = static_cast<int>(std::ceil(decades / std::max(count, 1)));
    const std::vector<double> digits = decades * 2.2 <= count ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0};
    std::vector<double> ticks;
    for (int power = static_cast<int>(std::floor(std::log10(range.low))); power <= std::log10(range.high);
         power += stride) {
        for (const double digit : digits) {
            if (const double tick = digit * std::pow(10.0, power); tick >= range.low && tick <= range.high) {
                ticks.push_back(tick);
            }
        }
    }
    return ticks;
}

} // namespace

const ChartPoint* Series::markOf(std::int64_t trial) const {
    const auto found = isCloud() ? std::ranges::lower_bound(points, trial, {}, &ChartPoint::trial)
                                 : std::ranges::find(points, trial, &ChartPoint::trial);
    return trial != 0 && !isLine() && found != points.end() && found->trial == trial ? &*found : nullptr;
}

Range spanning(Range values) {
    const double margin =
        0.07 * (values.high > values.low ? values.high - values.low : std::max(std::abs(values.high), 1.0));
    return {values.low - margin, values.high + margin};
}

Range Chart::xRange() const {
    if (x.range) {
        return *x.range;
    }
    Extent extent;
    bool hasBars = false;
    for (const Series& one : series) {
        hasBars = hasBars || one.style == Style::Bars;
        for (const ChartPoint& point : one.points) {
            if (one.style != Style::Level) {
                extent.add(point.x + point.error);
            }
        }
    }
    constexpr double roomForLabels = 1.22;
    extent.high *= hasBars ? roomForLabels : 1;
    return extent.padded(x, hasBars ? 0 : 0.015);
}

Range Chart::yRange() const {
    if (y.range) {
        return *y.range;
    }
    Extent extent;
    for (const Series& one : series) {
        for (const ChartPoint& point : one.points) {
            if (one.style != Style::Crosses) {
                extent.add(point.y);
            }
        }
    }
    return extent.padded(y, 0.07);
}

void Chart::thin(int columns, int rows) {
    const Range across = xRange(), up = yRange();
    const auto cellOf = [](double fraction, int cells) {
        return static_cast<std::size_t>(std::clamp(fraction * cells, 0.0, cells - 1.0));
    };
    for (Series& one : series) {
        if (!one.isCloud() || one.points.empty()) {
            continue;
        }
        const auto [lowest, highest] = std::ranges::minmax(one.points, {}, &ChartPoint::y);
        const std::array extremes{lowest.trial, highest.trial};
        std::vector<bool> taken(static_cast<std::size_t>(columns) * rows);
        std::erase_if(one.points, [&](const ChartPoint& point) {
            const std::size_t row = one.style == Style::Crosses ? 0 : cellOf(fractionOf(point.y, y, up), rows);
            const std::size_t cell = row * columns + cellOf(fractionOf(point.x, x, across), columns);
            const bool hidden = taken[cell];
            taken[cell] = true;
            return hidden && point.trial != extremes[0] && point.trial != extremes[1];
        });
    }
}

std::vector<double> ticksOf(const Axis& axis, Range range, int count) {
    if (!(range.high > range.low) || !std::isfinite(range.high - range.low)) {
        return {};
    }
    if (axis.logarithmic && range.low > 0) {
        return logarithmicTicks(range, count);
    }
    if (axis.categories.empty()) {
        return linearTicks({std::max(range.low, 0.0), std::max(range.high, 1e-300)}, count, axis.quantity);
    }
    const double last = static_cast<double>(axis.categories.size()) - 1;
    const auto first = static_cast<int>(std::clamp(std::ceil(range.low), 0.0, last + 1));
    const auto end = static_cast<int>(std::clamp(std::floor(range.high), -1.0, last)) + 1;
    const int stride = std::max(1, (end - first + count - 1) / std::max(count, 1));
    std::vector<double> ticks;
    for (int position = first; position < end; position += stride) {
        ticks.push_back(position);
    }
    return ticks;
}

double fractionOf(double value, const Axis& axis, Range range) {
    if (axis.logarithmic) {
        return value > 0 ? std::log(value / range.low) / std::log(range.high / range.low) : 0;
    }
    return (value - range.low) / (range.high - range.low);
}

} // namespace tw::analysis
