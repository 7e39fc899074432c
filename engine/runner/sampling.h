#pragma once

#include "engine/trial/messages/timing.h"

#include <functional>
#include <optional>
#include <vector>

// How often to call a kernel. No clock is read here, so that tests can script one.
namespace tw {

/// Calls the kernel so many times in a row and gives the seconds for all of them.
using TimeCalls = std::function<double(int calls)>;

struct Samples {
    /// For one call.
    std::vector<double> seconds;
    int calls = 1;
    bool droppedEarly = false;
};

struct SamplingFacts {
    /// The call that was checked, which is the warm-up too.
    double firstCallSeconds = 0;
    std::optional<double> bestSeconds;
    /// Adaptive timing fits into this.
    double secondsLeft = 0;
};

Samples takeSamples(const TimeCalls& timeCalls, const TimingOptions& options, const SamplingFacts& facts);

/// Times `calls` calls, raising that number until they last long enough. Gives the seconds for one.
double takeSample(const TimeCalls& timeCalls, int& calls, double minSeconds);

/// Gives the samples by module and then by round. `takeTurn` times one sample of one module.
/// The order changes from round to round, so that no module always follows the same one.
std::vector<std::vector<double>> takeTurns(int modules, const std::function<double(int module)>& takeTurn,
                                           const std::function<bool(int roundsDone)>& goOn);

/// A first call that lasts longer than this is not waited for.
double cutOffSeconds(double bestSeconds);

} // namespace tw
