#include "engine/workers/machine_turn.h"

#include <utility>

namespace tw {

MachineTurn::MachineTurn() {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { poll(); });
}

bool MachineTurn::request(MachineUse use, std::function<void()> granted) {
    use_ = use;
    granted_ = std::move(granted);
    held_ = lock_.tryAcquire(use);
    timer_.start(0);
    return held_;
}

void MachineTurn::release() {
    timer_.stop();
    granted_ = nullptr;
    held_ = false;
    lock_.release();
}

void MachineTurn::poll() {
    constexpr int pollMilliseconds = 5;
    held_ = held_ || lock_.tryAcquire(use_);
    if (held_) {
        std::exchange(granted_, nullptr)();
    } else {
        timer_.start(pollMilliseconds);
    }
}

} // namespace tw
