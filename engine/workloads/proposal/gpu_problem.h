// A GPU kernel does not say how it is launched, so its sizes are guessed from the names that it uses.
#pragma once

#include "engine/workloads/proposal/entries.h"
#include "engine/workloads/proposal/knobs.h"
#include "engine/workloads/proposal/problem.h"

namespace tw::proposal {

/// What lets clang read the source: CUDA as C++, and either with its kernels marked.
std::string gpuPrelude(GpuApi api);
bool isGpuKernel(CXCursor function);

struct GpuProblem {
    Problem problem;
    /// The [launch] table.
    std::string launch;
};

/// Gives the macros that size a block the values that suit one, and adds those that are lacking.
GpuProblem gpuProblemOf(Function& entry, const Unit& unit, std::vector<Macro>& macros);

} // namespace tw::proposal
