#include "engine/base/platform/system.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/cores.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/memory_use.h"
#include "engine/base/platform/posix/posix.h"

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <dlfcn.h>
#include <fcntl.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <pthread.h>
#include <sys/event.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <unistd.h>

namespace tw {
namespace {

/// The system fills 4 or 8 bytes, and every Mac is little-endian.
std::optional<std::int64_t> systemNumber(const char* name) {
    std::int64_t value = 0;
    std::size_t size = sizeof value;
    return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? std::optional(value) : std::nullopt;
}

std::vector<Core> findCores() {
    const std::int64_t logical = systemNumber("hw.logicalcpu").value_or(1);
    const std::int64_t physical = systemNumber("hw.physicalcpu").value_or(logical);
    const std::int64_t fast = systemNumber("hw.perflevel0.logicalcpu").value_or(logical);
    std::vector<Core> cores;
    cores.reserve(logical);
    for (int id = 0; id < logical; ++id) {
        cores.push_back({id, static_cast<int>(id * physical / logical), id >= logical - fast});
    }
    return cores;
}

} // namespace

Os hostOs() {
    return Os::MacOs;
}

std::string cpuNameFromSystem() {
    std::array<char, 256> name{};
    std::size_t size = name.size() - 1;
    sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0);
    return name.data();
}

std::filesystem::path executablePath() {
    std::uint32_t size = 0;
    _NSGetExecutablePath(nullptr, &size);
    std::vector<char> path(size + 1);
    _NSGetExecutablePath(path.data(), &size);
    return std::filesystem::weakly_canonical(path.data());
}

bool isOnNetwork(const std::filesystem::path& path) {
    struct statfs system{};
    return statfs(path.c_str(), &system) == 0 && (system.f_flags & MNT_LOCAL) == 0;
}

double awakeSeconds() {
    return static_cast<double>(clock_gettime_nsec_np(CLOCK_UPTIME_RAW)) * 1e-9;
}

std::optional<double> threadCpuSeconds() {
    return static_cast<double>(clock_gettime_nsec_np(CLOCK_THREAD_CPUTIME_ID)) * 1e-9;
}

const std::vector<Core>& usableCores() {
    static const std::vector<Core> cores = findCores();
    return cores;
}

bool pinThread(const Core& /*core*/) {
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
    return false;
}

bool confineThreads(const std::vector<Core>& cores) {
    return pinThread(cores.front());
}

MemoryUse memoryUse() {
    task_vm_info_data_t info{};
    mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
    task_info(mach_task_self(), TASK_VM_INFO, reinterpret_cast<task_info_t>(&info), &count);
    return {static_cast<std::int64_t>(info.phys_footprint), static_cast<std::int64_t>(info.virtual_size)};
}

std::size_t privateCacheBytes() {
    return systemNumber("hw.perflevel0.l2cachesize").value_or(systemNumber("hw.l2cachesize").value_or(1 << 20));
}

PowerState powerState() {
    // Looked up at run time, so that the runner links without Apple's frameworks.
    static void* const ioKit = dlopen("/System/Library/Frameworks/IOKit.framework/IOKit", RTLD_LAZY | RTLD_LOCAL);
    const auto secondsLeft =
        ioKit != nullptr ? reinterpret_cast<double (*)()>(dlsym(ioKit, "IOPSGetTimeRemainingEstimate")) : nullptr;
    constexpr double unlimited = -2;
    return {secondsLeft != nullptr && secondsLeft() != unlimited, ""};
}

std::array<int, 2> openPipe() {
    std::array ends = {-1, -1};
    if (pipe(ends.data()) != 0) {
        return {-1, -1};
    }
    for (const int end : ends) {
        fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    return ends;
}

void waitForHangUp(int descriptor) {
    const int queue = kqueue();
    struct kevent event{};
    EV_SET(&event, descriptor, EVFILT_READ, EV_ADD | EV_CLEAR, 0, 0, nullptr);
    bool watching = kevent(queue, &event, 1, nullptr, 0, nullptr) == 0;
    while (watching) {
        const int count = kevent(queue, nullptr, 0, &event, 1, nullptr);
        if (count > 0 && (event.flags & EV_EOF) != 0) {
            return;
        }
        watching = count >= 0 || errno == EINTR;
    }
    // What cannot be watched is left to the reader, who will meet its end.
    for (;;) {
        pause();
    }
}

std::vector<pid_t> childrenOf(pid_t parent) {
    std::vector<pid_t> children(1024);
    proc_listchildpids(parent, children.data(), static_cast<int>(children.size() * sizeof(pid_t)));
    std::erase(children, 0);
    return children;
}

void silenceCrashes() {
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
    // The crash reporter listens on this port.
    task_set_exception_ports(mach_task_self(), EXC_MASK_CRASH, MACH_PORT_NULL,
                             static_cast<exception_behavior_t>(EXCEPTION_STATE_IDENTITY | MACH_EXCEPTION_CODES),
                             THREAD_STATE_NONE);
}

} // namespace tw
