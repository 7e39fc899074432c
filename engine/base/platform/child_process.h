#pragma once

#include "engine/base/platform/process.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// Whether Windows would hand it to cmd.exe.
bool isBatchFile(const std::filesystem::path& program);

/// A child on three pipes, for callers that may block and have no Qt.
class ChildProcess {
public:
    /// Throws WorkError if the program cannot be started. On Windows it may be a batch file.
    ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments);
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Waits until the child has taken the bytes or has ended, which read() then reports.
    void write(std::string_view bytes);

    void closeInput();

    struct Output {
        std::string standardOutput;
        std::string standardError;
        /// The child has ended, or has closed its standard output.
        bool ended = false;
        /// The child itself has ended.
        bool exited = false;
    };

    /// What has arrived; waits at most so long if nothing has, and returns as soon as the child exits.
    /// Standard error is never behind standard output.
    Output read(double waitSeconds);

    /// Kills the child's tree and waits for the child. One that had ended already keeps its own status.
    ExitStatus finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace tw
