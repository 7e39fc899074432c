#include "engine/base/platform/faults.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cxxabi.h>
#include <dlfcn.h>
#include <memory>
#include <sys/ucontext.h>
#include <unistd.h>
#include <unwind.h>

namespace tw {
namespace {

void (*faultHandler)(std::optional<std::uintptr_t>) = nullptr;
volatile std::sig_atomic_t fatalSignal = 0;
std::uintptr_t faultingInstruction = 0;

std::uintptr_t instructionOf([[maybe_unused]] const ucontext_t& context) {
#if defined __APPLE__ && defined __aarch64__
    return context.uc_mcontext->__ss.__pc;
#elif defined __APPLE__
    return context.uc_mcontext->__ss.__rip;
#elif defined __aarch64__
    return context.uc_mcontext.pc;
#elif defined __x86_64__
    return static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
#else
    return 0;
#endif
}

void crashNow(int /*number*/) {
    sigset_t all;
    sigfillset(&all);
    std::signal(fatalSignal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
    std::raise(fatalSignal);
}

void reportFault(int number, siginfo_t* info, void* context) {
    if (fatalSignal == 0) {
        fatalSignal = number;
        faultingInstruction = instructionOf(*static_cast<const ucontext_t*>(context));
        // The handler may allocate, and so wait for a lock that the crash has left taken.
        std::signal(SIGALRM, crashNow);
        alarm(1);
        const bool ofMemory = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
        faultHandler(ofMemory ? std::optional(reinterpret_cast<std::uintptr_t>(info->si_addr)) : std::nullopt);
    } else {
        sleep(1); // Another thread is speaking for all.
    }
    crashNow(number);
}

struct FrameSearch {
    std::string module;
    std::size_t mostFrames = 0;
    FaultStack stack;

    bool isDone() const { return stack.offsets.size() >= mostFrames; }

    void add(std::uintptr_t address) {
        Dl_info place{};
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (dladdr(reinterpret_cast<void*>(address), &place) == 0 || place.dli_fname != module) {
            return;
        }
        stack.base = static_cast<const char*>(place.dli_fbase);
        stack.offsets.push_back(address - reinterpret_cast<std::uintptr_t>(place.dli_fbase));
        if (stack.offsets.size() == 1) {
            stack.function = elfFunctionAt(module, stack.offsets.front());
            stack.function = stack.function.empty() && place.dli_sname != nullptr ? place.dli_sname : stack.function;
        }
    }
};

_Unwind_Reason_Code visitFrame(_Unwind_Context* frame, void* state) {
    auto& search = *static_cast<FrameSearch*>(state);
    if (const std::uintptr_t next = _Unwind_GetIP(frame); next != faultingInstruction) {
        search.add(next - 1); // A return address may lie past the end of its function.
    }
    return search.isDone() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

} // namespace

void onFault(void (*handler)(std::optional<std::uintptr_t> address)) {
    faultHandler = handler;
    // A stack that has overflowed has no room for the handler.
    static std::array<char, 1 << 18> spare;
    stack_t stack{};
    stack.ss_sp = spare.data();
    stack.ss_size = spare.size();
    sigaltstack(&stack, nullptr);

    struct sigaction action{};
    action.sa_sigaction = reportFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
        sigaction(number, &action, nullptr);
    }
}

FaultStack faultStackIn(const std::filesystem::path& module, std::size_t mostFrames) {
    FrameSearch search{std::filesystem::absolute(module).string(), mostFrames};
    // Apple's unwinder may skip the frame that was interrupted.
    search.add(faultingInstruction);
    if (!search.isDone()) {
        _Unwind_Backtrace(visitFrame, &search);
    }
    if (std::string& function = search.stack.function; function.starts_with("_Z")) {
        const std::unique_ptr<char, void (*)(void*)> plain(
            abi::__cxa_demangle(function.c_str(), nullptr, nullptr, nullptr), std::free);
        function = plain ? plain.get() : function;
    }
    return search.stack;
}

} // namespace tw
