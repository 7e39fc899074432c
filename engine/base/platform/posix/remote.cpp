#include "engine/base/platform/remote.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/machine_lock.h"
#include "engine/base/platform/system.h"
#include "engine/base/text.h"

#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

namespace tw {
namespace {

#ifdef F_OFD_SETLK
constexpr int setLock = F_OFD_SETLK;
constexpr int findLock = F_OFD_GETLK;
#else
constexpr int setLock = F_SETLK;
constexpr int findLock = F_GETLK;
#endif

struct flock rangeOf(short type, off_t begin, off_t end) {
    struct flock range{};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = begin;
    range.l_len = end - begin;
    return range;
}

bool isLocked(int descriptor, off_t begin, off_t end) {
    struct flock range = rangeOf(F_WRLCK, begin, end);
    return begin < end && fcntl(descriptor, findLock, &range) == 0 && range.l_type != F_UNLCK;
}

} // namespace

std::string systemName() {
    utsname names{};
    uname(&names);
    return concat(names.sysname, " ", names.release);
}

std::string machineIdentity() {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    utsname names{};
    uname(&names);
    return shortHash(boot.empty() ? names.nodename : boot);
}

// qemu-user disguises what /proc says of the process, but not what it says of the thread.
std::vector<std::string> commandForSelf() {
    const std::filesystem::path self = executablePath();
    std::error_code ignored;
    const std::filesystem::path real = std::filesystem::read_symlink("/proc/thread-self/exe", ignored);
    if (real.empty() || real == self) {
        return {self.string()};
    }
    std::vector<std::string> words;
    std::ifstream line("/proc/thread-self/cmdline");
    for (std::string word; std::getline(line, word, '\0');) {
        if (!words.empty() && std::filesystem::equivalent(word, self, ignored)) {
            words.push_back(self.string());
            return words;
        }
        words.push_back(words.empty() ? real.string() : word);
    }
    return {self.string()};
}

// Each tuner has one byte of a folder that is there anyway, and looks for locks on the others.
bool claimMachine(std::uint32_t tuner) {
    const int folder = open(allUsersFolder().c_str(), O_RDONLY | O_CLOEXEC);
    const off_t realm = std::stoll(shortHash(pathText(machineLockPath())).substr(9), nullptr, 16) << 32;
    struct flock own = rangeOf(F_RDLCK, realm + tuner, realm + tuner + 1);
    // Where there are no locks, going on is better than refusing for ever.
    if (fcntl(folder, setLock, &own) == 0 &&
        (isLocked(folder, realm, realm + tuner) || isLocked(folder, realm + tuner + 1, realm + (off_t{1} << 32)))) {
        close(folder);
        return false;
    }
    return true;
}

#ifdef __linux__

MemoryFile::MemoryFile() {
    constexpr unsigned closeOnExec = 1;
    descriptor_ = static_cast<int>(syscall(SYS_memfd_create, "tunewright", closeOnExec));
    // The loader knows a library by its path, and descriptors are used again; so a serial number is spelt into the
    // path, in steps that lead nowhere.
    static std::uint64_t serial = 0;
    std::string detour;
    for (std::uint64_t bits = ++serial; bits > 0; bits /= 2) {
        detour += bits % 2 == 0 ? "./" : ".//";
    }
    const std::string path = concat("/proc/", getpid(), "/fd/", detour, descriptor_);
    if (descriptor_ >= 0 && std::ofstream(path).is_open()) {
        path_ = path;
    }
}

MemoryFile::~MemoryFile() {
    close(descriptor_);
}

void endWithParent() {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

void nameProcess(const char* name) {
    prctl(PR_SET_NAME, name);
}

#else

MemoryFile::MemoryFile() = default;
MemoryFile::~MemoryFile() = default;

void endWithParent() {}
void nameProcess(const char* /*name*/) {}

#endif

} // namespace tw
