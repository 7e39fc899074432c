#include "engine/base/platform/guarded_memory.h"
#include "engine/base/platform/memory_use.h"
#include "engine/base/platform/windows/win32.h"

#include <limits>
#include <new>
#include <psapi.h>

namespace tw {

GuardedMemory::GuardedMemory(std::size_t bytes) {
    if (bytes > std::numeric_limits<std::size_t>::max() / 2) {
        throw std::bad_alloc();
    }
    constexpr std::size_t page = 4096;
    const std::size_t size = (bytes + page - 1) / page * page;
    void* whole = VirtualAlloc(nullptr, size + 2 * guardBytes, MEM_RESERVE, PAGE_NOACCESS);
    if (whole == nullptr) {
        throw std::bad_alloc();
    }
    bytes_ = {static_cast<std::byte*>(whole) + guardBytes, size};
    if (size > 0 && VirtualAlloc(bytes_.data(), size, MEM_COMMIT, PAGE_READWRITE) == nullptr) {
        VirtualFree(whole, 0, MEM_RELEASE);
        throw std::bad_alloc();
    }
}

GuardedMemory::~GuardedMemory() {
    VirtualFree(bytes_.data() - guardBytes, 0, MEM_RELEASE);
}

MemoryUse memoryUse() {
    PROCESS_MEMORY_COUNTERS counters{};
    K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    // Windows promises what it hands out, so memory that was only asked for is as good as used.
    const auto committed = static_cast<std::int64_t>(counters.PagefileUsage);
    return {committed, committed};
}

std::int64_t physicalMemoryBytes() {
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    return GlobalMemoryStatusEx(&status) != 0 ? static_cast<std::int64_t>(status.ullTotalPhys) : 0;
}

} // namespace tw
