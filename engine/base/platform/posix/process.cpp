#include "engine/base/platform/process.h"
#include "engine/base/platform/posix/posix.h"
#include "engine/base/platform/system.h"
#include "engine/base/text.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <map>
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

[[noreturn]] void killOwnTree() {
    performLastAct();
    killTree(getpid());
    _exit(1);
}

} // namespace

std::string crashText(int code) {
    const std::map<int, const char*> texts = {
        {SIGSEGV, "SIGSEGV (bad memory access)"},
        {SIGBUS, "SIGBUS (bad memory access)"},
        {SIGILL, "SIGILL (an instruction that this CPU lacks, or a trap)"},
        {SIGFPE, "SIGFPE (arithmetic error)"},
        {SIGABRT, "SIGABRT (abort)"},
        {SIGTRAP, "SIGTRAP (trap)"},
        {SIGTERM, "SIGTERM (ended from outside)"},
        {SIGHUP, "SIGHUP (ended from outside)"},
        {SIGINT, "SIGINT (ended from outside)"},
        {SIGKILL, "SIGKILL (killed from outside, or by the system for lack of memory)"},
    };
    return texts.contains(code) ? texts.at(code) : concat("signal ", code);
}

ProcessTree::ProcessTree(std::int64_t processId) : handle_(processId) {}

ProcessTree::~ProcessTree() {
    // To kill(), 0 and 1 would mean our own group and every process.
    if (handle_ > 1) {
        killTree(static_cast<pid_t>(handle_));
    }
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
