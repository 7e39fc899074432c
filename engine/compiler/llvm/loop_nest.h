#pragma once

#include "engine/compiler/llvm/vectors.h"
#include "engine/compiler/program/loop_plan.h"

namespace tw {

/// Where a view's first element is.
using AddressOf = std::function<Ptr(const network::View&)>;

/// Writes one job of the nest: the code of every step of a model that is not a kernel.
void emitLoopNest(Code& code, const Vectors& vectors, const network::LoopNest& nest, const network::LoopPlan& plan,
                  const AddressOf& addressOf, const Int& job);

} // namespace tw
