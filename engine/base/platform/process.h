#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tw {

struct ExitStatus {
    bool crashed = false;
    /// The exit code; after a crash, the signal's number or Windows's exception code.
    int code = 0;
};

/// Words to follow the process's name: "crashed with SIGSEGV (bad memory access)" or "exited with status 3".
std::string textOf(const ExitStatus& status);

/// Of a crash: such as "SIGSEGV", or Windows's exception code. Empty for an exit.
std::string signalNameOf(const ExitStatus& status);

/// By a signal that a user or the system sends, as when memory is short.
bool wasEndedFromOutside(const ExitStatus& status);

/// A child and all that it starts: a process group, or a job object on Windows. Make it before the child is given work.
class ProcessTree {
public:
    explicit ProcessTree(std::int64_t processId);
    /// Kills the tree, without waiting.
    ~ProcessTree();
    ProcessTree(const ProcessTree&) = delete;
    ProcessTree& operator=(const ProcessTree&) = delete;

private:
    std::intptr_t handle_;
};

/// Moves the calling process out of reach of its terminal's Ctrl-C, which is for the parent to act on.
void leaveTerminalGroup();

/// Makes a QProcess's child do so before it runs, where Qt allows that.
template <typename Process>
void startInOwnGroup(Process& process) {
    if constexpr (requires { process.setChildProcessModifier(leaveTerminalGroup); }) {
        process.setChildProcessModifier(leaveTerminalGroup);
    }
}

/// Has a worker do this last when its parent hangs up, on any of its threads. There is room for one.
void atHangUp(void (*cleanUp)());

/// A worker's line to its parent. Making one (only one) turns the process into a worker:
/// - standard input and output become private and binary; what is printed from then on goes to standard error;
/// - a crash leaves no core dump and shows no dialog;
/// - when the parent hangs up or dies, the process and all that it started are killed.
class ParentLink {
public:
    ParentLink();

    /// Waits for some bytes. Does not return if the parent has hung up.
    std::size_t read(std::span<char> buffer);
    void write(std::string_view bytes);

private:
    std::intptr_t input_;
    std::intptr_t output_;
};

} // namespace tw
