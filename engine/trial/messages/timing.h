#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How a kernel is timed, and under what conditions it was.
namespace tw {

enum class CacheMode {
    /// Calls follow each other on the same buffers.
    Warm,
    /// As in a model: the weights are not in the core's own caches, but the inputs may be.
    ColdWeights,
    /// AutoTVM's flush: before each repeat, every argument but the first leaves all caches.
    Flush,
    /// As in a model whose weights overflow the shared cache too: they leave all caches before each call.
    WeightsInMemory,
};

/// "warm", "cold-weights", "flush" or "model-memory".
std::string_view nameOf(CacheMode mode);

/// Timing is adaptive unless one of the first three is given. Those that are not then take AutoTVM's defaults.
struct TimingOptions {
    /// Calls averaged into one sample: 4, or 1 when flushing.
    std::optional<int> number;
    /// Samples: 3.
    std::optional<int> repeat;
    /// A shorter repeat is done again with more calls.
    std::optional<double> minRepeatSeconds;
    /// A rest after each candidate.
    double cooldownSeconds = 0;
    CacheMode cache = CacheMode::Warm;

    bool adaptive() const { return !number && !repeat && !minRepeatSeconds; }
    int numberOrDefault() const { return number.value_or(cache == CacheMode::Flush ? 1 : 4); }
    int repeatOrDefault() const { return repeat.value_or(3); }
    bool operator==(const TimingOptions&) const = default;
};

/// Weights that overflow a core's own caches take dozens of calls to settle in the shared one after they were written,
/// and until then a call can take twice as long. Such a kernel is warmed up to the first of these limits.
inline constexpr int settlingCalls = 48;
inline constexpr double settlingSeconds = 0.008;

/// Ten seconds, or more if timing a kernel a few times slower than the baseline would need it.
double defaultRunTimeoutSeconds(double baselineSeconds, const TimingOptions& timing);

struct Conditions {
    /// The logical processors that the kernel's threads were pinned to. Empty where the system has no pinning.
    std::vector<int> cores;
    /// Whether some thread had to take a slow core, or share one.
    bool slowCores = false;
    bool onBattery = false;
    /// The frequency governor or power-saving mode; empty if unknown.
    std::string powerMode;
    /// Whether other programs took a noticeable part of the core's time.
    bool contended = false;
    bool operator==(const Conditions&) const = default;
};

/// Such as "core 3, battery, powersave".
std::string textOf(const Conditions& conditions);

/// A sentence, with its remedy, for each condition that makes times less trustworthy.
std::vector<std::string> warningsAbout(const Conditions& conditions);

} // namespace tw
