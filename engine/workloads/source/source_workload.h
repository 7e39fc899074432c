#pragma once

#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/workload.h"

namespace tw {

/// The user's own C or C++ kernel, which a kernel file describes. Its task's spec is that file's absolute path.
const Workload& sourceWorkload();

/// Throws InputError if the task has no result that is current.
Library sourceLibrary(const Study& study, const Task& task, const LibraryRequest& request);

Reproduction sourceReproduction(const KernelFile& kernel, const ReproductionRequest& request);

} // namespace tw
