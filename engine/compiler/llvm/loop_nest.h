#pragma once

#include "engine/compiler/llvm/vectors.h"
#include "engine/compiler/program/loop_plan.h"

namespace tw {

/// What a call of the model gives its steps.
struct CallFrame {
    /// Where a buffer starts, with elements of its own type.
    std::function<Ptr(network::BufferId)> startOf;
    std::function<Int(const network::Size&)> valueOf;

    Ptr addressOf(const network::View& view) const {
        const Ptr start = startOf(view.buffer);
        return start + valueOf(view.offset);
    }
};

/// Writes one job of the nest: the code of every step of a model that is not a kernel.
void emitLoopNest(const Vectors& vectors, const network::LoopNest& nest, const network::LoopPlan& plan,
                  const CallFrame& frame, const Int& job);

} // namespace tw
