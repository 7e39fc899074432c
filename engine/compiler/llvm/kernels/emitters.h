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
    /// If the weights have them.
    Ptr zeros;

    /// Lays out one step of so many channels side by side, in the micro-kernel's cells.
    void putStep(const Int& channel, const Int& count, const Int& step, const Int& tap, const Ptr& cells) const;
    /// So many neighbouring weights, as float32.
    Value floatsAt(const Int& position, std::int64_t count) const;
    void forEachPanel(const std::function<void(Range channels, Int width)>& body) const;
};

/// The code of a KernelFamily.
struct Emitter {
    void (*run)(const Job& job);
    /// Fills the family's WeightRoom, which holds zeros.
    void (*pack)(const Packing& packing);
};

extern const Emitter directEmitter, dotEmitter, depthwiseEmitter, winogradEmitter, attentionEmitter, blasEmitter;

/// In the layout of panelsOf.
void packPanels(const Packing& packing);

/// Writes the constants in the layout that PackedLayout describes.
void emitPacking(const Vectors& vectors, const Plan& plan, const Emitter& emitter, Value constants, const Ptr& packed);

} // namespace tw
