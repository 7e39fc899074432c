#pragma once

#include "engine/trial/messages/model_messages.h"

namespace tw {

/// Loads the builds into this process. Throws WorkError or Refusal.
TimedModels timeModels(const TimeModels& request);

} // namespace tw
