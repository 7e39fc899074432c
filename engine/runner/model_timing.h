#pragma once

#include "engine/trial/messages/model_messages.h"

namespace tw {

/// Loads the builds into this process. A failure is in the reply.
TimedModels timeModels(const TimeModels& request);

} // namespace tw
