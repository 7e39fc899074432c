#pragma once

#include <array>
#include <map>

namespace tw {

/// How slow each of a key's devices is beside the home device. Equal CPUs still differ, by their cooling for one.
class DevicePaces {
public:
    /// Counts a trial on the device. True when it is due for a control.
    bool isDueAfterTrial(int device);

    /// Takes a control's time on the device over what it takes at home.
    void addControl(int device, double ratio);

    /// One odd control does not move it.
    double paceOf(int device) const;

private:
    struct Device {
        int trials = 0;
        int controls = 0;
        std::array<double, 3> latest = {1, 1, 1};
    };

    std::map<int, Device> devices_;
};

} // namespace tw
