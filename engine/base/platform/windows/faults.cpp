#include "engine/base/platform/faults.h"
#include "engine/base/platform/windows/win32.h"

namespace tw {
namespace {

void (*faultHandler)(std::optional<std::uintptr_t>) = nullptr;

// A vectored handler is called even for code that has no unwind tables.
LONG WINAPI reportFault(EXCEPTION_POINTERS* exception) {
    if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_ACCESS_VIOLATION) {
        faultHandler(exception->ExceptionRecord->ExceptionInformation[1]);
    }
    if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_STACK_OVERFLOW) {
        // The search for other handlers would need stack, and would walk every frame.
        TerminateProcess(GetCurrentProcess(), EXCEPTION_STACK_OVERFLOW);
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

} // namespace

void onFault(void (*handler)(std::optional<std::uintptr_t> address)) {
    faultHandler = handler;
    AddVectoredExceptionHandler(1, reportFault);
}

std::string runningFunctionOf(const std::filesystem::path& /*module*/) {
    return {}; // A DLL's inner names are in a separate file, which builds do not make.
}

} // namespace tw
