#pragma once

#include "engine/workloads/tunable.h"

namespace tw {

/// Throws InputError for a mistake in the kernel file.
std::unique_ptr<Tunable> makeOwnKernel(const std::filesystem::path& file, const RunConditions& conditions,
                                       const TuningOptions& options);

} // namespace tw
