#include "engine/runner/own_kernels/memory_watch.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace tw {
namespace {

constexpr std::int64_t megabyte = 1 << 20;

std::int64_t defaultLimit(std::int64_t bufferBytes) {
    const std::int64_t wanted = std::max(1024 * megabyte, 4 * bufferBytes);
    return physicalMemoryBytes() > 0 ? std::min(wanted, physicalMemoryBytes() / 2) : wanted;
}

MemoryUse useBeyond(const MemoryUse& part) {
    const MemoryUse use = memoryUse();
    return {use.resident - part.resident, use.requested - part.requested};
}

} // namespace

MemoryWatch::MemoryWatch(SupervisorLine& line, std::int64_t limitBytes, std::int64_t bufferBytes)
    : line_(line), limitBytes_(limitBytes > 0 ? limitBytes : defaultLimit(bufferBytes)),
      notableBytes_(std::max(64 * megabyte, 2 * bufferBytes)), thread_([this] {
          std::unique_lock lock(mutex_);
          while (!wake_.wait_for(lock, std::chrono::milliseconds(10), [this] { return ending_; })) {
              checkLocked();
          }
      }) {}

MemoryWatch::~MemoryWatch() {
    {
        const std::lock_guard lock(mutex_);
        ending_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void MemoryWatch::restart() {
    const std::lock_guard lock(mutex_);
    start_ = memoryUse();
    toldBytes_ = notableBytes_;
}

void MemoryWatch::stop() {
    const std::lock_guard lock(mutex_);
    start_.reset();
}

std::optional<MemoryUse> MemoryWatch::suspend() {
    const std::lock_guard lock(mutex_);
    const std::optional<MemoryUse> start = std::exchange(start_, std::nullopt);
    return start ? std::optional(useBeyond(*start)) : std::nullopt;
}

void MemoryWatch::resume(const std::optional<MemoryUse>& grown) {
    const std::lock_guard lock(mutex_);
    start_ = grown ? std::optional(useBeyond(*grown)) : std::nullopt;
}

void MemoryWatch::check() {
    const std::lock_guard lock(mutex_);
    checkLocked();
}

void MemoryWatch::checkLocked() {
    // Libraries and thread stacks ask for far more than they touch.
    constexpr std::int64_t requestAllowance = 32768 * megabyte;
    if (!start_) {
        return;
    }
    const auto [grown, requested] = useBeyond(*start_);
    if (grown > limitBytes_ || requested > limitBytes_ + requestAllowance) {
        line_.refuse(
            {Status::OutOfMemory, concat("The kernel allocated more than its limit of ", limitBytes_ / megabyte,
                                         " MB; free what it allocates, or raise memory_limit_mb in the kernel file.")});
    }
    if (grown > toldBytes_ + 4 * megabyte) {
        toldBytes_ = grown;
        line_.tell(Growing{grown / megabyte});
    }
}

} // namespace tw
