// What a runner's child does for GPUs, other than timing.
#pragma once

#include "engine/runner/gpu/driver.h"
#include "engine/runner/supervisor_line.h"

namespace tw {

FoundGpus findGpus(GpuApi api);

/// The GPU of that name and driver, at whatever index it has now. It stays open. Throws WorkError if it is gone.
GpuDriver& driverOf(const Gpu& gpu);

BuiltOnGpu buildOnGpu(const BuildOnGpu& request, SupervisorLine& line);

} // namespace tw
