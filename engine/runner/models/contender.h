#pragma once

#include "engine/runner/buffer.h"
#include "engine/runner/kernel_threads.h"
#include "engine/trial/messages/model_messages.h"

#include <deque>

namespace tw {

/// What all the contenders of a request share.
struct ModelCall {
    explicit ModelCall(const TimeModels& request);

    const std::vector<std::int64_t>& sizes;
    const KernelThreads threads;
    /// The inputs, and then the outputs.
    std::deque<Buffer> buffers;
    std::vector<const void*> inputs;
    std::vector<void*> outputs;
};

/// Something that runs a model on a call's inputs.
class Contender {
public:
    virtual ~Contender() = default;

    /// One of these two comes first. Both give a ModelStatus.
    virtual int computeOutputs(std::vector<std::string>& outputs) = 0;
    virtual int prepare() = 0;

    virtual void run() = 0;
    /// One after the other, they do the work of run().
    virtual std::size_t steps() const { return 1; }
    virtual void runStep(std::size_t /*step*/) { run(); }
};

} // namespace tw
