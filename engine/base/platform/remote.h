#pragma once

#include "engine/base/platform/process.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// What a runner needs when its tuner is on another machine.
namespace tw {

/// Such as "Linux 6.1.0".
std::string systemName();

/// The same for all programs that share this machine's processors, containers included.
std::string machineIdentity();

/// The words that start this program again: its path, after those of the emulator that runs it, if one does.
std::vector<std::string> commandForSelf();

/// Marks this machine as in use by a tuner until the process ends, without a file. Any number of runners may claim it
/// for one tuner; false if another tuner has it. TUNEWRIGHT_MACHINE_LOCK makes a realm of its own here too.
bool claimMachine(std::uint32_t tuner);

/// A file that no folder lists, which goes with the process however that ends. Child processes can open its path.
class MemoryFile {
public:
    MemoryFile();
    ~MemoryFile();
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    /// Empty where the system has no such files. No two of a process's files are ever given the same.
    const std::filesystem::path& path() const { return path_; }

private:
    [[maybe_unused]] int descriptor_ = -1;
    std::filesystem::path path_;
};

/// Where the system can, has the calling process asked to end when the thread that started it has ended.
/// Safe between fork and exec.
void endWithParent();

/// Keeps a QProcess's child from the terminal's Ctrl-C, and ties it to the calling thread, where Qt allows that.
template <typename Process>
void startAsClient(Process& process) {
    if constexpr (requires { process.setChildProcessModifier(endWithParent); }) {
        process.setChildProcessModifier([] {
            leaveTerminalGroup();
            endWithParent();
        });
    }
}

/// What lists of processes call this one, where the system would otherwise go by a file that has no name.
void nameProcess(const char* name);

} // namespace tw
