#include "engine/workers/machine_turn.h"

#include "engine/base/text.h"

#include <utility>

namespace tw {

MachineTurn::MachineTurn(const std::filesystem::path& study) : lock_(machineLockPath(), study) {
    timer_.setSingleShot(true);
    timer_.callOnTimeout([this] { poll(); });
}

bool MachineTurn::request(MachineUse use, std::function<void()> granted) {
    use_ = use;
    waiting_ = {std::move(granted)};
    held_ = lock_.tryAcquire(use);
    timer_.start(0);
    return held_;
}

bool MachineTurn::isDisturbed() {
    return use_ == MachineUse::Timing && (!waiting_.empty() || lock_.wasDisturbed());
}

void MachineTurn::renew(std::function<void()> granted) {
    if (waiting_.empty()) {
        ++renewals_;
        request(use_, std::move(granted));
    } else {
        waiting_.push_back(std::move(granted));
    }
}

void MachineTurn::release() {
    timer_.stop();
    waiting_.clear();
    held_ = false;
    lock_.release();
}

void MachineTurn::poll() {
    constexpr int pollMilliseconds = 5;
    held_ = held_ || lock_.tryAcquire(use_);
    if (!held_) {
        timer_.start(pollMilliseconds);
        return;
    }
    for (const std::string& tuner : lock_.passedOver()) {
        if (named_.insert(tuner).second) {
            noticed(concat("Another tuner (", tuner, ") is suspended, so this one does not wait for it."));
        }
    }
    for (const auto& granted : std::exchange(waiting_, {})) {
        granted();
    }
}

} // namespace tw
