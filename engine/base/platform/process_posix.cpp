#include "engine/base/platform/posix.h"
#include "engine/base/platform/process.h"
#include "engine/base/text.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <mutex>
#include <thread>
#include <unistd.h>

namespace tw {
namespace {

/// Descendants may have groups of their own, so they are looked up before their parents die.
void killTree(pid_t root) {
    std::vector<pid_t> tree = {root};
    for (std::size_t i = 0; i < tree.size(); ++i) {
        const std::vector<pid_t> children = childrenOf(tree[i]);
        tree.insert(tree.end(), children.begin(), children.end());
    }
    // Last of all the root, which may be this process.
    for (auto member = tree.rbegin(); member != tree.rend(); ++member) {
        kill(-*member, SIGKILL);
        kill(*member, SIGKILL);
    }
}

std::atomic<void (*)()> lastAct = +[] {};

[[noreturn]] void killOwnTree() {
    // Two threads may notice the hang-up; the second waits here for the end.
    static std::mutex ending;
    ending.lock();
    lastAct.load()();
    killTree(getpid());
    _exit(1);
}

std::string signalText(int number) {
    switch (number) {
    case SIGSEGV:
        return "SIGSEGV (bad memory access)";
    case SIGBUS:
        return "SIGBUS (bad memory access)";
    case SIGILL:
        return "SIGILL (an instruction that this CPU lacks, or a trap)";
    case SIGFPE:
        return "SIGFPE (arithmetic error)";
    case SIGABRT:
        return "SIGABRT (abort)";
    case SIGTRAP:
        return "SIGTRAP (trap)";
    case SIGTERM:
        return "SIGTERM (ended from outside)";
    case SIGHUP:
        return "SIGHUP (ended from outside)";
    case SIGINT:
        return "SIGINT (ended from outside)";
    case SIGKILL:
        return "SIGKILL (killed from outside, or by the system for lack of memory)";
    default:
        return concat("signal ", number);
    }
}

} // namespace

std::string textOf(const ExitStatus& status) {
    return status.crashed ? concat("crashed with ", signalText(status.code))
                          : concat("exited with status ", status.code);
}

std::string signalNameOf(const ExitStatus& status) {
    const std::string text = signalText(status.code);
    return text.substr(0, text.find(" ("));
}

ProcessTree::ProcessTree(std::int64_t processId) : handle_(processId) {}

ProcessTree::~ProcessTree() {
    // To kill(), 0 and 1 would mean our own group and every process.
    if (handle_ > 1) {
        killTree(static_cast<pid_t>(handle_));
    }
}

void atHangUp(void (*cleanUp)()) {
    lastAct = cleanUp;
}

void leaveTerminalGroup() {
    setpgid(0, 0);
}

bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(written);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

ParentLink::ParentLink()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)), output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    leaveTerminalGroup();
    silenceCrashes();
    // Dying of a write to a dead parent would leave our own children running.
    std::signal(SIGPIPE, SIG_IGN);

    const int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);

    std::thread([input = static_cast<int>(input_)] {
        waitForHangUp(input);
        killOwnTree();
    }).detach();
}

std::size_t ParentLink::read(std::span<char> buffer) {
    for (;;) {
        const ssize_t count = ::read(static_cast<int>(input_), buffer.data(), buffer.size());
        if (count > 0) {
            return count;
        }
        if (count == 0 || errno != EINTR) {
            killOwnTree();
        }
    }
}

void ParentLink::write(std::string_view bytes) {
    if (!writeAll(static_cast<int>(output_), bytes)) {
        killOwnTree();
    }
}

} // namespace tw
