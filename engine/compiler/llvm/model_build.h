#pragma once

#include "engine/trial/messages/model_messages.h"

namespace tw {

/// Compiles a whole model and writes its weights. Throws Error.
/// With `splitFor`, the steps between the kernels keep the target's vectors but are compiled for a machine with
/// narrower ones, so that they can be tested there.
BuiltModel buildModel(const BuildModel& request, const std::optional<Target>& splitFor = {});

} // namespace tw
