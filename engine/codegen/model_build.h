#pragma once

#include "engine/protocol/model_messages.h"

namespace tw {

/// Compiles a whole model and writes its weights. A failure is in the reply.
BuiltModel buildModel(const BuildModel& request);

} // namespace tw
