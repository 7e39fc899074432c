// What a bench does that has nothing but the calls that wait.
#include "engine/workers/bench.h"

namespace tw {

BuildFunction Bench::buildFunction(BuildInput /*input*/, const Target& /*target*/) {
    return {};
}

PeakReply Bench::peak(const PeakRequest& /*request*/) {
    return {};
}

void Bench::startBuild(const BuildModule& request, double timeoutSeconds, const Built& done) {
    done(std::move(build({request}, timeoutSeconds).front()));
}

void Bench::startMeasure(const MeasureRequest& request, std::optional<int> /*device*/, const Measured& done) {
    done(measure(request), homeDevice());
}

void Bench::waitUntil(const std::function<bool()>& done) {
    while (!done()) {
        idle();
    }
}

} // namespace tw
