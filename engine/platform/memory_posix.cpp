#include "engine/platform/guarded_memory.h"

#include <csignal>
#include <limits>
#include <new>
#include <sys/mman.h>
#include <unistd.h>

namespace tw {
namespace {

void (*faultHandler)(std::uintptr_t) = nullptr;

void reportFault(int number, siginfo_t* info, void* /*context*/) {
    faultHandler(reinterpret_cast<std::uintptr_t>(info->si_addr));
    std::signal(number, SIG_DFL);
    std::raise(number);
}

} // namespace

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

void onMemoryFault(void (*handler)(std::uintptr_t address)) {
    faultHandler = handler;
    struct sigaction action{};
    action.sa_sigaction = reportFault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
    sigaction(SIGBUS, &action, nullptr);
}

} // namespace tw
