#include "engine/platform/guarded_memory.h"
#include "engine/platform/win32.h"

#include <limits>
#include <new>

namespace tw {
namespace {

void (*faultHandler)(std::uintptr_t) = nullptr;

// A vectored handler is called even for code that has no unwind tables.
LONG WINAPI reportFault(EXCEPTION_POINTERS* exception) {
    if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_ACCESS_VIOLATION) {
        faultHandler(exception->ExceptionRecord->ExceptionInformation[1]);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

} // namespace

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

void onMemoryFault(void (*handler)(std::uintptr_t address)) {
    faultHandler = handler;
    AddVectoredExceptionHandler(1, reportFault);
}

} // namespace tw
