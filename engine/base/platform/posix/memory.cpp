#include "engine/base/platform/guarded_memory.h"
#include "engine/base/platform/memory_use.h"

#include <limits>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

namespace tw {

GuardedMemory::GuardedMemory(std::size_t bytes) {
    if (bytes > std::numeric_limits<std::size_t>::max() / 2) {
        throw std::bad_alloc();
    }
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t size = (bytes + page - 1) / page * page;
    void* whole = mmap(nullptr, size + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (whole == MAP_FAILED) {
        throw std::bad_alloc();
    }
    bytes_ = {static_cast<std::byte*>(whole) + guardBytes, size};
    if (mprotect(bytes_.data(), size, PROT_READ | PROT_WRITE) != 0) {
        munmap(whole, size + 2 * guardBytes);
        throw std::bad_alloc();
    }
}

GuardedMemory::~GuardedMemory() {
    munmap(bytes_.data() - guardBytes, bytes_.size() + 2 * guardBytes);
}

std::int64_t physicalMemoryBytes() {
    return std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
}

} // namespace tw
