#pragma once

#include "engine/base/platform/memory_use.h"
#include "engine/runner/supervisor_line.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace tw {

/// Ends the request as out_of_memory once the process has grown by more than a limit. A limit of the system's would
/// only make malloc fail, and a kernel that then crashes or spins would be blamed for the wrong thing.
class MemoryWatch {
public:
    /// A limit of zero is chosen to suit the machine and the size of the kernel's buffers.
    MemoryWatch(SupervisorLine& line, std::int64_t limitBytes, std::int64_t bufferBytes);
    ~MemoryWatch();
    MemoryWatch(const MemoryWatch&) = delete;
    MemoryWatch& operator=(const MemoryWatch&) = delete;

    /// Growth counts from now. Before the first call, none does.
    void restart();
    void stop();

    /// Also called a hundred times a second, on a thread of its own.
    void check();

    /// For our own work between a kernel's calls. What the kernel has allocated so far still counts afterwards.
    template <typename Work>
    auto notCounting(Work work) {
        const std::optional<MemoryUse> grown = suspend();
        auto result = work();
        resume(grown);
        return result;
    }

private:
    std::optional<MemoryUse> suspend();
    void resume(const std::optional<MemoryUse>& grown);
    void checkLocked();

    SupervisorLine& line_;
    std::int64_t limitBytes_;
    /// Growth beyond this is more than a kernel's workspace would explain.
    std::int64_t notableBytes_;
    std::int64_t toldBytes_ = 0;
    std::optional<MemoryUse> start_;
    bool ending_ = false;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::thread thread_;
};

} // namespace tw
