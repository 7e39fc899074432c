#pragma once

#include "engine/trial/messages/gpu_messages.h"

namespace tw {

// These throw WorkError if NVRTC is missing.

/// Such as "NVRTC 13.0".
std::string nvrtcName();

bool nvrtcBuildsFor(int architecture);

/// Makes a cubin, since a driver does not load the PTX of a newer NVRTC. `architecture` is such as 90.
BuiltOnGpu compileCuda(const GpuProgram& program, int architecture);

} // namespace tw
