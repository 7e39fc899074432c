#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

// What samples allow one to say. Every span must hold at least one time.
namespace tw {

double medianOf(std::span<const double> values);
bool areAllEqual(std::span<const double> values);

struct Comparison {
    /// The first's time over the second's, so above 1 if the second is faster.
    double ratio = 1;
    /// Half the width of the ratio's 95% confidence interval.
    double error = 0;
    /// The interval includes 1, the difference is under 1%, or there are too few rounds to tell. Scores that never
    /// vary, such as sizes, tie only if they are equal.
    bool tie = true;
};

/// Compares two modules' samples from the same rounds, pair by pair.
Comparison compareRounds(std::span<const double> first, std::span<const double> second);

/// What is shown of that comparison. The ratio is that of the two medians, which are printed beside it, and the error
/// is widened to hold the rounds' interval. It is a tie, too, where the medians and the rounds disagree on who is
/// faster.
Comparison compareMedians(std::span<const double> first, std::span<const double> second);

/// The samples' spread as a fraction of their median. A few outliers do not move it.
double noiseOf(std::span<const double> samples);

/// Takes the times of one control module, measured now and then through a run, oldest first. Gives the lasting change
/// in its time as a fraction: 0.3 if the machine has become 30% slower. One odd measurement is no drift.
double driftOf(std::span<const double> controlSeconds);

/// A sentence for the user, if the noise or the drift is large enough to mislead a search.
std::optional<std::string> noiseWarning(std::span<const double> samples);
std::optional<std::string> driftWarning(std::span<const double> controlSeconds);

} // namespace tw
