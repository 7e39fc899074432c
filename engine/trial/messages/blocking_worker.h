#pragma once

#include "engine/base/error.h"
#include "engine/base/platform/child_process.h"
#include "engine/base/platform/clock.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/trial/messages/frame.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tw {

/// The error for a worker that never became ready. `what` follows its name, as in "exited with status 127".
WorkError startFailure(const std::filesystem::path& program, std::string_view what, std::string_view log,
                       std::string code = "cannot_start");

/// A parent's end of the conversation with one worker, for callers that may block and have no Qt.
class BlockingWorker {
public:
    /// Returns when the worker is ready. Throws WorkError if it does not get that far.
    BlockingWorker(const std::filesystem::path& program, const std::vector<std::string>& arguments);

    void send(FrameKind kind, std::string_view payload) { process_->write(framed(kind, payload)); }

    /// Nothing if the worker died, talked nonsense or overran; its tree has been killed then.
    /// `expired` is asked as often as a Deadline needs.
    std::optional<Frame> receive(const std::function<bool()>& expired);

    /// Why nothing was received, in words to follow the worker's name. Empty if it overran.
    const std::string& death() const { return death_; }

    /// How it ended, if that was not our doing.
    const std::optional<ExitStatus>& exitStatus() const { return exitStatus_; }

    /// For between jobs, when something else may have killed it.
    bool hasEnded() { return process_->read(0).ended; }

    std::string takeLog() { return log_.take(); }

private:
    void start(const std::filesystem::path& program, const std::vector<std::string>& arguments);

    std::optional<ChildProcess> process_;
    FrameReader reader_;
    BoundedLog log_;
    std::string death_;
    std::optional<ExitStatus> exitStatus_;
    bool ended_ = false;
};

} // namespace tw
