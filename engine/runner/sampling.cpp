#include "engine/runner/sampling.h"

#include <algorithm>

namespace tw {
namespace {

/// Long enough that the clock's own cost and grain do not show; short enough that most samples miss the timer tick.
constexpr double shortestSampleSeconds = 0.0005;
constexpr double mostCalls = 1 << 30;
/// A clock that has not moved is taken to have moved this much, so that no time is ever zero.
constexpr double clockGrainSeconds = 1e-9;

/// The longer the look, the less likely it is that all of it was disturbed.
bool isClearlySlow(const Samples& samples, double spentSeconds, double bestSeconds) {
    const double slowness = *std::ranges::min_element(samples.seconds) / bestSeconds;
    const std::size_t count = samples.seconds.size();
    return (count >= 3 && slowness > 1.2) || (count >= 2 && slowness > 1.2 && spentSeconds > 0.01) ||
           (count >= 2 && slowness > 2);
}

/// A challenger's own time only guides the search: if it is close to the best, a pairing times it again.
bool isEnough(std::size_t count, double spentSeconds, bool isChallenger) {
    return count >= 51 || (count >= 5 && spentSeconds > (isChallenger ? 0.003 : 0.006)) ||
           (count >= 3 && spentSeconds > 0.04) || spentSeconds > 3;
}

Samples adaptiveSamples(const TimeCalls& timeCalls, CacheMode cache, const SamplingFacts& facts) {
    const double first = facts.firstCallSeconds;
    // A call this long is not slow for its cold caches or an interrupt.
    const bool slowAtOnce = facts.bestSeconds && first > 0.05 && first > 2 * *facts.bestSeconds;
    if (slowAtOnce || 2 * first > facts.secondsLeft) {
        return {{first}, 1, slowAtOnce};
    }

    // Only the first call after a flush is cold.
    const double minSeconds = cache == CacheMode::Flush ? 0 : shortestSampleSeconds;
    Samples samples;
    for (double spent = 0;;) {
        samples.seconds.push_back(takeSample(timeCalls, samples.calls, minSeconds));
        const double last = samples.seconds.back() * samples.calls;
        spent += last;
        if (facts.bestSeconds && isClearlySlow(samples, spent, *facts.bestSeconds)) {
            samples.droppedEarly = true;
            return samples;
        }
        if (isEnough(samples.seconds.size(), spent, facts.bestSeconds.has_value()) ||
            spent + 2 * last > facts.secondsLeft) {
            return samples;
        }
    }
}

} // namespace

double takeSample(const TimeCalls& timeCalls, int& calls, double minSeconds) {
    for (;;) {
        const double seconds = std::max(timeCalls(calls), clockGrainSeconds);
        if (seconds >= minSeconds || calls >= mostCalls) {
            return seconds / calls;
        }
        // AutoTVM's rule, with a bound for a clock too coarse to have seen the calls.
        const double wanted = std::max(minSeconds / (seconds / calls) + 1, calls * 1.618);
        calls = static_cast<int>(std::min({wanted, calls * 1000.0, mostCalls}));
    }
}

Samples takeSamples(const TimeCalls& timeCalls, const TimingOptions& options, const SamplingFacts& facts) {
    if (options.adaptive()) {
        return adaptiveSamples(timeCalls, options.cache, facts);
    }
    Samples samples;
    samples.calls = options.numberOrDefault();
    for (int repeat = 0; repeat < options.repeatOrDefault(); ++repeat) {
        samples.seconds.push_back(takeSample(timeCalls, samples.calls, options.minRepeatSeconds.value_or(0)));
    }
    return samples;
}

std::vector<std::vector<double>> takeTurns(int modules, const std::function<double(int module)>& takeTurn,
                                           const std::function<bool(int roundsDone)>& goOn) {
    std::vector<std::vector<double>> samples(modules);
    for (int round = 0; goOn(round); ++round) {
        for (int turn = 0; turn < modules; ++turn) {
            const int place = round % 2 == 0 ? turn : modules - 1 - turn;
            const int index = (place + round / 2) % modules;
            samples[index].push_back(takeTurn(index));
        }
    }
    return samples;
}

double cutOffSeconds(double bestSeconds) {
    return std::max(1.0, 30 * bestSeconds);
}

} // namespace tw
