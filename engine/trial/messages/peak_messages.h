#pragma once

#include "engine/trial/target.h"
#include "engine/trial/trial.h"

namespace tw {

/// Measures the most that the device can do with this target and so many threads. It takes about 0.15 s.
struct PeakRequest {
    Target target;
    int threads = 1;
};

struct PeakReply {
    Outcome outcome;
    /// In float32, counting two for each multiply-add.
    double flops = 0;
    /// Read from main memory.
    double bytesPerSecond = 0;
};

void fields(auto& wire, PeakRequest& request) {
    wire(request.target, request.threads);
}

void fields(auto& wire, PeakReply& reply) {
    wire(reply.outcome, reply.flops, reply.bytesPerSecond);
}

} // namespace tw
