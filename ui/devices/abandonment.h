#pragma once

#include "engine/base/error.h"
#include "engine/workers/devices/device_check.h"

#include <atomic>
#include <memory>

namespace tw::ui {

/// Ends the checks that a widget has started in the background, once that widget is gone.
class Abandonment {
public:
    Abandonment() = default;
    ~Abandonment() { *gone_ = true; }
    Abandonment(const Abandonment&) = delete;
    Abandonment& operator=(const Abandonment&) = delete;

    Watcher watcher() const {
        return [gone = gone_] {
            if (*gone) {
                throw WorkError("interrupted", "Interrupted.");
            }
        };
    }

private:
    std::shared_ptr<std::atomic<bool>> gone_ = std::make_shared<std::atomic<bool>>(false);
};

} // namespace tw::ui
