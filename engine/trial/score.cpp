#include "engine/trial/score.h"

#include "engine/base/text.h"
#include "engine/trial/task.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tw {

namespace {

/// Near zero, values are bent along a hyperbola that comes this close to it. So a positive value stays as it is, and a
/// negative one becomes a tiny multiple of its inverse, which keeps the ratios on both sides.
constexpr double bend = 1e-40;

double madePositive(double value) {
    const double away = std::abs(value) / 2 + std::hypot(value / 2, bend);
    return value > 0 ? away : bend * bend / away;
}

/// Undoes the rounding of a cost, so that a program's 1442 is not shown as 1441.9999999999998.
double asPrinted(double value) {
    if (std::abs(value) < 1e3 * bend) {
        return 0;
    }
    const double decimals = 14 - std::floor(std::log10(std::abs(value)));
    const double scale = std::pow(10.0, decimals);
    return decimals >= 0 && decimals <= 22 ? std::round(value * scale) / scale : value;
}

} // namespace

double Unit::valueOf(double cost) const {
    const double value = lessIsBetter ? cost * factor : factor / cost;
    return ofTime ? value : asPrinted(value - bend * bend / value);
}

double Unit::costOf(double value) const {
    const double positive = ofTime ? value : madePositive(value);
    return lessIsBetter ? positive / factor : factor / positive;
}

bool isMeaningful(double speedup) {
    return speedup > 1e-15 && speedup < 1e15;
}

Score Unit::score(double cost) const {
    return {valueOf(cost), *this};
}

Unit Unit::fitting(double cost) const {
    if (!isTime()) {
        return *this;
    }
    Unit unit = seconds();
    for (const char* smaller : {"ms", "µs", "ns"}) {
        if (cost > 0 && unit.valueOf(cost) < 0.9995) {
            unit = {smaller, true, unit.factor * 1000, true};
        }
    }
    return unit;
}

std::string Unit::title() const {
    return isTime() ? concat("Time (", name, ")") : name.empty() ? "Score" : name;
}

std::string shortNumber(double value) {
    if (value == 0 || !std::isfinite(value)) {
        return numberText(value);
    }
    const int decimals = 2 - static_cast<int>(std::floor(std::log10(std::abs(value))));
    if (decimals <= 0) {
        return std::abs(value) < 1e15 ? concat(std::llround(value)) : numberText(value);
    }
    const double scale = std::pow(10.0, decimals);
    return numberText(static_cast<float>(std::round(value * scale) / scale));
}

std::string Score::text(NumberWording number) const {
    const Unit shown = unit.fitting(cost());
    return concat(number(value * (shown.factor / unit.factor)), shown.name.empty() ? "" : " ", shown.name);
}

Unit unitOf(const Task& task) {
    return task.reportedUnit.value_or(task.flop > 0 ? Unit::gflops(static_cast<double>(*task.flop)) : Unit::seconds());
}

std::string resultText(const Task& task, double cost, NumberWording number) {
    const Unit unit = unitOf(task);
    const std::string measured = unit.measured().score(cost).text(number);
    return unit == unit.measured() ? measured : concat(measured, ", ", unit.score(cost).text(number));
}

std::string durationText(double seconds) {
    if (seconds < 59.95) {
        return Unit::seconds().score(seconds).text();
    }
    const std::int64_t whole = std::llround(std::min(seconds, 1e12));
    const bool hours = whole >= 3600;
    const std::int64_t small = (hours ? whole / 60 : whole) % 60;
    return concat(whole / (hours ? 3600 : 60), hours ? " h " : " min ", small / 10, small % 10, hours ? " min" : " s");
}

} // namespace tw
