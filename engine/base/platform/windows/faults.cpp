#include "engine/base/platform/faults.h"
#include "engine/base/platform/windows/win32.h"

#include <mutex>

namespace tw {
namespace {

void (*faultHandler)(std::optional<std::uintptr_t>) = nullptr;
/// Set while the handler runs, which it does on one thread at a time.
const CONTEXT* faultContext = nullptr;

// A vectored handler is called even for code that has no unwind tables.
LONG WINAPI reportFault(EXCEPTION_POINTERS* exception) {
    const DWORD code = exception->ExceptionRecord->ExceptionCode;
    if (code == EXCEPTION_STACK_OVERFLOW) {
        // The search for other handlers would need stack, and would walk every frame.
        TerminateProcess(GetCurrentProcess(), EXCEPTION_STACK_OVERFLOW);
    }
    const bool ofMemory = code == EXCEPTION_ACCESS_VIOLATION;
    if (ofMemory || code == EXCEPTION_ILLEGAL_INSTRUCTION || code == EXCEPTION_INT_DIVIDE_BY_ZERO) {
        static std::recursive_mutex reporting;
        const std::lock_guard lock(reporting);
        if (faultContext == nullptr) { // Otherwise the handler itself has faulted.
            faultContext = exception->ContextRecord;
            faultHandler(ofMemory ? std::optional<std::uintptr_t>(exception->ExceptionRecord->ExceptionInformation[1])
                                  : std::nullopt);
            faultContext = nullptr;
        }
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

#if defined _M_ARM64 || defined __aarch64__
DWORD64 instructionOf(const CONTEXT& context) {
    return context.Pc;
}

DWORD64 stackPointerOf(const CONTEXT& context) {
    return context.Sp;
}

void returnFromLeaf(CONTEXT& context) {
    context.Pc = context.Lr;
}
#else
DWORD64 instructionOf(const CONTEXT& context) {
    return context.Rip;
}

DWORD64 stackPointerOf(const CONTEXT& context) {
    return context.Rsp;
}

void returnFromLeaf(CONTEXT& context) {
    context.Rip = *reinterpret_cast<const DWORD64*>(context.Rsp);
    context.Rsp += sizeof(DWORD64);
}
#endif

/// False at the end of the stack.
bool stepToCaller(CONTEXT& context) {
    ULONG_PTR low = 0;
    ULONG_PTR high = 0;
    GetCurrentThreadStackLimits(&low, &high);
    const DWORD64 stackPointer = stackPointerOf(context);
    const DWORD64 instruction = instructionOf(context);
    if (stackPointer < low || stackPointer > high - sizeof(DWORD64)) {
        return false;
    }
    DWORD64 image = 0;
    if (auto* const function = RtlLookupFunctionEntry(instruction, &image, nullptr)) {
        void* handlerData = nullptr;
        DWORD64 frame = 0;
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, image, instruction, function, &context, &handlerData, &frame, nullptr);
    } else {
        returnFromLeaf(context); // Only a function that leaves the stack alone may lack a table.
    }
    return instructionOf(context) != 0 &&
           (stackPointerOf(context) != stackPointer || instructionOf(context) != instruction);
}

} // namespace

void onFault(void (*handler)(std::optional<std::uintptr_t> address)) {
    faultHandler = handler;
    AddVectoredExceptionHandler(1, reportFault);
}

// A DLL's inner names are in a separate file, which timed builds do not make, so the function stays unknown.
FaultStack faultStackIn(const std::filesystem::path& module, std::size_t mostFrames) {
    constexpr int mostSteps = 256;
    void* const base = GetModuleHandleW(std::filesystem::absolute(module).make_preferred().c_str());
    FaultStack stack{static_cast<const char*>(base)};
    if (base == nullptr || faultContext == nullptr) {
        return stack;
    }
    CONTEXT context = *faultContext;
    for (int step = 0; step < mostSteps; ++step) {
        // A return address may lie past the end of its function.
        const DWORD64 address = instructionOf(context) - (step == 0 ? 0 : 1);
        if (void* image = nullptr; RtlPcToFileHeader(reinterpret_cast<void*>(address), &image) == base) {
            stack.offsets.push_back(address - reinterpret_cast<DWORD64>(base));
        }
        if (stack.offsets.size() >= mostFrames || !stepToCaller(context)) {
            break;
        }
    }
    return stack;
}

} // namespace tw
