#pragma once

#include "engine/trial/messages/model_messages.h"

#include <memory>

namespace tw {

class LoadedModel;

/// Loads builds into this process, and can keep them for the next request: their weights may take longer to read than
/// to use.
class ModelTimer {
public:
    /// Throws WorkError or Refusal.
    TimedModels time(const TimeModels& request);

private:
    std::vector<std::shared_ptr<LoadedModel>> kept_;
};

} // namespace tw
