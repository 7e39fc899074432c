#pragma once

#include "engine/base/error.h"

#include <functional>
#include <memory>

namespace tw::ui {

/// Ends work on another thread, without waiting for it, when it is renewed or destroyed.
class CancelToken {
public:
    void renew() { life_ = std::make_shared<char>(); }

    /// True until then, on any thread.
    std::function<bool()> isLive() const {
        return [life = std::weak_ptr(life_)] { return !life.expired(); };
    }

    /// For the engine, which calls it while it waits.
    std::function<void()> watcher() const {
        return [live = isLive()] {
            if (!live()) {
                throw WorkError("cancelled", "It was cancelled.");
            }
        };
    }

private:
    std::shared_ptr<char> life_ = std::make_shared<char>();
};

} // namespace tw::ui
