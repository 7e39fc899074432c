#include "engine/tuning/contest/device_paces.h"

#include "engine/trial/statistics.h"

namespace tw {

bool DevicePaces::isDueAfterTrial(int device) {
    constexpr int trialsBetweenControls = 24;
    const int trials = ++devices_[device].trials;
    // Two at the start, which is what it takes to outvote the assumption that the device is like the others.
    // After that, the devices take their turns at different times.
    return trials <= 2 || (trials + device) % trialsBetweenControls == 0;
}

void DevicePaces::addControl(int device, double ratio) {
    Device& own = devices_[device];
    own.latest.at(static_cast<std::size_t>(own.controls++) % own.latest.size()) = ratio;
}

double DevicePaces::paceOf(int device) const {
    const auto found = devices_.find(device);
    return found == devices_.end() ? 1 : medianOf({found->second.latest.begin(), found->second.latest.end()});
}

} // namespace tw
