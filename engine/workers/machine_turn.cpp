#include "engine/workers/machine_turn.h"

#include "engine/base/text.h"

#include <utility>

namespace tw {

MachineTurn::MachineTurn(const std::filesystem::path& study) : lock_(machineLockPath(), study) {
    timer_.callOnTimeout([this] {
        ask();
        if (held_) {
            granted();
        }
    });
}

bool MachineTurn::take(MachineUse use) {
    if (std::exchange(use_, use) != use) {
        ask();
    }
    return held_;
}

bool MachineTurn::allowsTiming() {
    if (use_ == MachineUse::Timing && held_ && lock_.wasDisturbed()) {
        ++renewals_;
        ask();
    }
    return use_ != MachineUse::Timing || held_;
}

void MachineTurn::release() {
    timer_.stop();
    use_.reset();
    held_ = false;
    lock_.release();
}

void MachineTurn::ask() {
    constexpr int pollMilliseconds = 5;
    held_ = lock_.tryAcquire(use_.value());
    if (!held_) {
        timer_.start(pollMilliseconds);
        return;
    }
    timer_.stop();
    for (const std::string& tuner : lock_.passedOver()) {
        if (named_.insert(tuner).second) {
            noticed(concat("Another tuner (", tuner, ") is suspended, so this one does not wait for it."));
        }
    }
}

} // namespace tw
