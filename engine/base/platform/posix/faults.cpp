#include "engine/base/platform/faults.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cxxabi.h>
#include <dlfcn.h>
#include <memory>
#include <unistd.h>
#include <unwind.h>

namespace tw {
namespace {

void (*faultHandler)(std::optional<std::uintptr_t>) = nullptr;
volatile std::sig_atomic_t fatalSignal = 0;

void crashNow(int /*number*/) {
    sigset_t all;
    sigfillset(&all);
    std::signal(fatalSignal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
    std::raise(fatalSignal);
}

void reportFault(int number, siginfo_t* info, void* /*context*/) {
    if (fatalSignal == 0) {
        fatalSignal = number;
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
    std::string function;
};

_Unwind_Reason_Code visitFrame(_Unwind_Context* frame, void* state) {
    auto& search = *static_cast<FrameSearch*>(state);
    int interrupted = 0;
    // A return address may lie past the end of its function.
    const std::uintptr_t next = _Unwind_GetIPInfo(frame, &interrupted);
    const std::uintptr_t address = interrupted != 0 ? next : next - 1;
    Dl_info place{};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr(reinterpret_cast<void*>(address), &place) == 0 || place.dli_fname != search.module) {
        return _URC_NO_REASON;
    }
    search.function = elfFunctionAt(search.module, address - reinterpret_cast<std::uintptr_t>(place.dli_fbase));
    if (search.function.empty() && place.dli_sname != nullptr) {
        search.function = place.dli_sname;
    }
    return _URC_END_OF_STACK;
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

std::string runningFunctionOf(const std::filesystem::path& module) {
    FrameSearch search{std::filesystem::absolute(module).string()};
    _Unwind_Backtrace(visitFrame, &search);
    if (!search.function.starts_with("_Z")) {
        return search.function;
    }
    const std::unique_ptr<char, void (*)(void*)> plain(
        abi::__cxa_demangle(search.function.c_str(), nullptr, nullptr, nullptr), std::free);
    return plain ? plain.get() : search.function;
}

} // namespace tw
