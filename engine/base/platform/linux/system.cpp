#include "engine/base/platform/system.h"
#include "engine/base/platform/clock.h"
#include "engine/base/platform/cores.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/memory_use.h"
#include "engine/base/platform/posix/posix.h"
#include "engine/base/platform/sysfs.h"
#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <fcntl.h>
#include <fstream>
#include <map>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace tw {
namespace {

double secondsOn(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

std::vector<int> allowedCoreIds() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return {std::max(sched_getcpu(), 0)};
    }
    std::vector<int> ids;
    for (int id = 0; id < CPU_SETSIZE; ++id) {
        if (CPU_ISSET(id, &allowed)) {
            ids.push_back(id);
        }
    }
    return ids;
}

} // namespace

Os hostOs() {
    return Os::Linux;
}

std::string cpuNameFromSystem() {
    // Later cores overwrite earlier ones, and the fast ones are listed last.
    std::map<std::string, std::string, std::less<>> facts;
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (const std::size_t colon = line.find(':'); colon != std::string::npos) {
            const std::string_view text = line;
            facts[std::string(trimmed(text.substr(0, colon)))] = trimmed(text.substr(colon + 1));
        }
    }
    if (facts.contains("CPU part")) {
        return concat("ARM implementer ", facts["CPU implementer"], " part ", facts["CPU part"]);
    }
    // An emulator of another architecture shows its host's file. Its times must never pass for that CPU's.
    const bool emulated = hostArchitecture == Architecture::Arm && facts.contains("vendor_id");
    return concat(emulated ? "ARM emulated on " : "", facts["model name"]);
}

std::filesystem::path executablePath() {
    // Once an update has replaced the file, the link says so; the new file is the one to use.
    constexpr std::string_view replaced = " (deleted)";
    std::string path = std::filesystem::read_symlink("/proc/self/exe");
    if (path.ends_with(replaced)) {
        path.resize(path.size() - replaced.size());
    }
    return path;
}

bool isOnNetwork(const std::filesystem::path& path) {
    // NFS, SMB, CIFS, SMB2, AFS, kAFS, Ceph, Lustre, GPFS, BeeGFS and 9P, which is WSL's view of Windows's drives.
    constexpr std::array<std::uint32_t, 11> networkTypes = {0x6969,     0x517b,     0xff534d42, 0xfe534d42,
                                                            0x5346414f, 0x6b414653, 0x00c36400, 0x0bd00bd0,
                                                            0x47504653, 0x19830326, 0x01021997};
    struct statfs system{};
    return statfs(path.c_str(), &system) == 0 &&
           std::ranges::count(networkTypes, static_cast<std::uint32_t>(system.f_type)) > 0;
}

double awakeSeconds() {
    return secondsOn(CLOCK_MONOTONIC);
}

std::optional<double> threadCpuSeconds() {
    return secondsOn(CLOCK_THREAD_CPUTIME_ID);
}

const std::vector<Core>& usableCores() {
    static const std::vector<Core> cores = coresFromSysfs("/sys", allowedCoreIds());
    return cores;
}

bool pinThread(const Core& core) {
    return confineThreads({core});
}

bool confineThreads(const std::vector<Core>& cores) {
    cpu_set_t only;
    CPU_ZERO(&only);
    for (const Core& core : cores) {
        CPU_SET(core.id, &only);
    }
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

MemoryUse memoryUse() {
    // No stream, which would allocate, and so wait for a kernel that does nothing else.
    static const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    std::array<char, 256> text{};
    std::array<std::int64_t, 6> pages{};
    char* next = text.data();
    if (pread(file, text.data(), text.size() - 1, 0) > 0) {
        for (std::int64_t& count : pages) {
            count = std::strtoll(next, &next, 10);
        }
    }
    return {pages[1] * sysconf(_SC_PAGESIZE), pages[5] * sysconf(_SC_PAGESIZE)};
}

std::size_t privateCacheBytes() {
    return secondLevelCacheFromSysfs("/sys", chooseCores(usableCores(), 1).front().id).value_or(std::size_t{1} << 20);
}

PowerState powerState() {
    return powerFromSysfs("/sys");
}

std::array<int, 2> openPipe() {
    std::array ends = {-1, -1};
    return pipe2(ends.data(), O_CLOEXEC) == 0 ? ends : std::array{-1, -1};
}

void waitForHangUp(int descriptor) {
    pollfd watched = {descriptor, POLLRDHUP, 0};
    while (poll(&watched, 1, -1) <= 0) {
    }
}

std::vector<pid_t> childrenOf(pid_t parent) {
    std::vector<pid_t> children;
    std::error_code error;
    std::filesystem::directory_iterator thread(concat("/proc/", parent, "/task"), error);
    for (; !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
        std::ifstream list(thread->path() / "children");
        for (pid_t child = 0; list >> child;) {
            children.push_back(child);
        }
    }
    return children;
}

void silenceCrashes() {
    // A limit of 0 does not stop dumps that are piped to a crash reporter; 1 stops all.
    rlimit limit{};
    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = std::min<rlim_t>(1, limit.rlim_max);
    setrlimit(RLIMIT_CORE, &limit);
}

} // namespace tw
