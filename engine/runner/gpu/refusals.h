// The ways in which a launch fails, in the same words for every API.
#pragma once

#include "engine/runner/notes.h"
#include "engine/trial/gpu.h"

namespace tw {

/// Throws Refusal for a launch that no kernel could make on the device.
void requireWithinLimits(const Launch& launch, const Gpu& gpu);

/// `cause` is such as "with its 96 registers a thread".
Refusal tooManyThreadsForKernel(const Launch& launch, std::int64_t most, std::string_view cause);
Refusal tooMuchSharedMemory(std::int64_t bytes, std::int64_t most);
Refusal resetByWatchdog();
Refusal wrongParameterCount(std::size_t taken, std::size_t given);
/// `taken` is empty if the API does not tell.
Refusal wrongParameterSize(const std::string& argument, std::size_t given, std::optional<std::size_t> taken);

/// For what a compiler has refused. Its message is left to the tuner, which reads diagnostics.
Outcome failedGpuBuild(std::string log);

} // namespace tw
