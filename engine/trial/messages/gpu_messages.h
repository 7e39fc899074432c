// What only the GPU's own machine can do, and a runner is therefore asked for.
#pragma once

#include "engine/trial/kernel_call.h"
#include "engine/trial/trial.h"

namespace tw {

struct FindGpus {
    using Reply = struct FoundGpus;
    GpuApi api = GpuApi::OpenCl;
    WorkerSetup setup;
};

struct FoundGpus {
    Outcome outcome;
    std::vector<Gpu> gpus;
    /// What is missing for this API, and how to get it. Empty if nothing is.
    std::string lack;
};

struct BuildOnGpu {
    using Reply = struct BuiltOnGpu;
    Gpu gpu;
    GpuProgram program;
    /// Without their files.
    std::vector<Argument> arguments;
    double timeoutSeconds = 10;
    WorkerSetup setup;
};

struct BuiltOnGpu {
    Outcome outcome;
    /// Equal for equal code. Unless the device is a CPU, it is also what the device loads.
    std::string binary;
    std::string symbol;
    /// Empty where the compiler makes none.
    std::string ptx;
};

} // namespace tw
