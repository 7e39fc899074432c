#pragma once

#include "engine/compiler/families/plan.h"
#include "engine/compiler/llvm/tile_loops.h"
#include "engine/compiler/llvm/vectors.h"

namespace tw {

/// What the code of one job is written against.
struct Job {
    Code& code;
    const Vectors& vectors;
    const Plan& plan;
    JobShare share;
    Ptr input;
    /// The packed weights, or a matmul's B.
    Ptr weights;
    Ptr residual;
    Ptr output;
    Ptr packed;
    /// This job's own.
    Ptr scratch;
};

void emitDirect(const Job& job);
void emitDot(const Job& job);
void emitDepthwise(const Job& job);
void emitWinograd(const Job& job);

} // namespace tw
