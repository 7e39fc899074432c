#include "engine/base/platform/power.h"

namespace tw {

// Linux has no call for this, only a service on the desktop's message bus.
StayAwake::StayAwake() = default;
StayAwake::~StayAwake() = default;

void refuseThrottling() {}

std::string emulatorName() {
    return {};
}

} // namespace tw
