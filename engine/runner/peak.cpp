#include "engine/runner/peak.h"

#include "engine/base/platform/clock.h"
#include "engine/base/text.h"
#include "engine/runner/full_speed.h"
#include "engine/runner/kernel_threads.h"
#include "engine/runner/stopwatch.h"
#include "engine/trial/byte_products.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>

namespace tw {
namespace {

/// More than any cache that one core can use, and little enough for a small board.
constexpr std::size_t streamedBytes = std::size_t{128} << 20;

/// The least of several tries, since other programs can only slow one down.
template <typename Job>
double leastSeconds(const KernelThreads& threads, double budgetSeconds, Job job) {
    double least = std::numeric_limits<double>::infinity();
    const double end = awakeSeconds() + budgetSeconds;
    for (int tries = 0; tries < 2 || awakeSeconds() < end; ++tries) {
        least = std::min(least, stopwatchSeconds([&] { threads.runOnEach(job); }));
    }
    return std::max(least, 1e-9);
}

double peakFlops(const KernelThreads& threads, Isa isa) {
    constexpr int steps = 100'000;
    const double flop = multiplyAndAdd(isa, steps);
    return flop * threads.count() / leastSeconds(threads, 0.04, [isa](int) { multiplyAndAdd(isa, steps); });
}

/// Zero if the memory is not to be had.
double peakBytesPerSecond(const KernelThreads& threads) {
    const std::unique_ptr<void, void (*)(void*)> memory(std::malloc(streamedBytes), std::free);
    if (!memory) {
        return 0;
    }
    const std::size_t share = streamedBytes / static_cast<std::size_t>(threads.count());
    const auto shareOf = [&](int index) { return static_cast<char*>(memory.get()) + share * index; };
    // Pages that were never written are all the same page.
    threads.runOnEach([&](int index) { std::memset(shareOf(index), 1, share); });
    return streamedBytes / leastSeconds(threads, 0.02, [&](int index) { fetchEveryLine(shareOf(index), share); });
}

} // namespace

PeakReply measurePeak(const PeakRequest& request) {
    if (!canRun(withByteProducts(hostTarget()), request.target)) {
        return {{Status::LoadError, Phase::Load, concat("This CPU cannot run code for ", nameOf(request.target), ".")}};
    }
    const KernelThreads threads(std::clamp(request.threads, 1, 256), 0);
    return {{}, peakFlops(threads, request.target.isa), peakBytesPerSecond(threads)};
}

} // namespace tw
