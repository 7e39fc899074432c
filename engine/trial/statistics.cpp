#include "engine/trial/statistics.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tw {
namespace {

/// Where code and data happen to lie in memory moves times by this much, and repeating does not average it away.
constexpr double smallestRealDifference = 0.01;
constexpr double misleadingChange = 0.10;

std::vector<double> sorted(std::span<const double> values) {
    std::vector<double> copy(values.begin(), values.end());
    std::ranges::sort(copy);
    return copy;
}

double meanOf(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The 97.5% point of Student's t. Beyond the table the formula is within 0.3%.
double studentFactor(std::size_t freedom) {
    constexpr std::array table = {12.706, 4.303, 3.182, 2.776, 2.571};
    const auto count = static_cast<double>(freedom);
    return freedom <= table.size() ? table.at(freedom - 1) : 1.96 + 2.37 / count + 3.3 / (count * count);
}

std::string percentText(double fraction) {
    return concat(std::llround(std::abs(fraction) * 100), "%");
}

} // namespace

double medianOf(std::span<const double> values) {
    const std::vector<double> order = sorted(values);
    return (order[(order.size() - 1) / 2] + order[order.size() / 2]) / 2;
}

bool areAllEqual(std::span<const double> values) {
    return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

// The 20% trimmed mean of the rounds' log ratios, with Tukey and McLaughlin's interval. Pairing cancels drift, and
// trimming removes the rounds that were lucky or disturbed.
Comparison compareRounds(std::span<const double> first, std::span<const double> second) {
    const std::size_t rounds = std::min(first.size(), second.size());
    std::vector<double> logs(rounds);
    for (std::size_t round = 0; round < rounds; ++round) {
        logs[round] = std::log(first[round] / second[round]);
    }
    std::ranges::sort(logs);
    const std::size_t cut = rounds / 5;
    const std::span<const double> kept = std::span(logs).subspan(cut, rounds - 2 * cut);
    const double centre = meanOf(kept);
    const double ratio = std::exp(centre);
    if (rounds < 3) {
        return {ratio, ratio, true};
    }

    if (areAllEqual(first) && areAllEqual(second)) {
        return {first.front() / second.front(), 0, first.front() == second.front()};
    }

    const double low = kept.front();
    const double high = kept.back();
    for (double& value : logs) {
        value = std::clamp(value, low, high);
    }
    const double mean = meanOf(logs);
    double squares = 0;
    for (const double value : logs) {
        squares += (value - mean) * (value - mean);
    }
    const auto count = static_cast<double>(kept.size());
    const double reach = studentFactor(kept.size() - 1) * std::sqrt(squares / (count * (count - 1)));
    return {ratio, ratio * std::sinh(reach), std::abs(centre) <= std::max(reach, smallestRealDifference)};
}

Comparison compareMedians(std::span<const double> first, std::span<const double> second) {
    const Comparison rounds = compareRounds(first, second);
    const double ratio = medianOf(first) / medianOf(second);
    return {ratio, rounds.error + std::abs(rounds.ratio - ratio), rounds.tie || (ratio - 1) * (rounds.ratio - 1) <= 0};
}

double noiseOf(std::span<const double> samples) {
    // Scales the median absolute deviation to a normal distribution's standard deviation.
    constexpr double toStandardDeviation = 1.4826;
    const double median = medianOf(samples);
    const std::vector<double> deviations =
        transformed(samples, [median](double sample) { return std::abs(sample - median); });
    return toStandardDeviation * medianOf(deviations) / median;
}

double driftOf(std::span<const double> controlSeconds) {
    const std::size_t window = std::min<std::size_t>(3, controlSeconds.size() / 2);
    if (window < 2) {
        return 0;
    }
    // Three times have a median. Of two, take whichever shows less change.
    const std::size_t lower = (window - 1) / 2;
    const std::size_t upper = window / 2;
    const std::vector<double> before = sorted(controlSeconds.first(window));
    const std::vector<double> after = sorted(controlSeconds.last(window));
    const double slowdown = after[lower] / before[upper] - 1;
    return slowdown > 0 ? slowdown : std::min(0.0, after[upper] / before[lower] - 1);
}

std::optional<std::string> noiseWarning(std::span<const double> samples) {
    const double noise = noiseOf(samples);
    if (noise < misleadingChange) {
        return std::nullopt;
    }
    return concat("Times of one kernel vary by ", percentText(noise),
                  ", so small gains cannot be seen; close other programs, or raise --min-repeat-ms.");
}

std::optional<std::string> driftWarning(std::span<const double> controlSeconds) {
    const double drift = driftOf(controlSeconds);
    if (std::abs(drift) < misleadingChange) {
        return std::nullopt;
    }
    return concat("The same kernel now takes ", percentText(drift), drift > 0 ? " longer" : " less time",
                  " than at the start, so early and late trials are not comparable; close other programs, or try "
                  "--cooldown if the machine is hot.");
}

} // namespace tw
