#pragma once

#include "engine/compiler/llvm/kernels/job.h"

namespace tw {

/// What the code that packs a family's weights is written against.
struct Packing {
    Code& code;
    const Vectors& vectors;
    const Plan& plan;
    /// The weights as constantsOf gives them, and their place among the packed constants.
    Ptr from, to;

    void forEachPanel(const std::function<void(Range channels, Int width)>& body) const;
};

/// The code of a KernelFamily.
struct Emitter {
    void (*run)(const Job& job);
    /// Writes every float of the family's WeightRoom, but for those before the weights, which are zeros.
    void (*pack)(const Packing& packing);
};

extern const Emitter directEmitter, dotEmitter, depthwiseEmitter, winogradEmitter, attentionEmitter;

/// In the layout of panelsOf.
void packPanels(const Packing& packing);

/// Writes the constants in the layout that PackedLayout describes.
void emitPacking(Code& code, const Plan& plan, const Emitter& emitter, Value constants, const Ptr& packed);

} // namespace tw
