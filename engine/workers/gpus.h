// The tuner's side of building for a GPU, and of choosing one.
#pragma once

#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/gpu_messages.h"

namespace tw {

/// What --device says: "local", a key, a GPU such as "cuda:1", or a key's GPU as in "cluster/cuda:1".
struct DeviceName {
    explicit DeviceName(const std::string& text);

    std::string machine;
    std::optional<GpuApi> api;
    int index = 0;
};

/// What a kernel asks of a GPU.
struct GpuNeed {
    GpuApi api = GpuApi::OpenCl;
    bool hasDouble = false;
};

/// The one of that identity if it is there, since indices change; else the one that is named; else the first GPU that
/// serves, or a CPU. Throws Error with the cause if none does.
Gpu chooseGpu(const FoundGpus& found, const GpuNeed& need, const DeviceName& named, const std::string& preferred);

/// Of a bench's machine.
struct GpuSurvey {
    std::vector<Gpu> gpus;
    /// A sentence for each API that lacks something.
    std::vector<std::string> lacks;
};
class Errands;
GpuSurvey surveyGpus(Errands& errands);

/// Writes the module, if there is one.
BuildReply finishGpuBuild(const BuildModule& request, const Gpu& gpu, BuiltOnGpu built);

} // namespace tw
