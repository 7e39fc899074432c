#pragma once

#include "engine/base/platform/process.h"
#include "engine/trial/messages/frame.h"

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace tw {

/// A worker's end of the conversation. See ParentLink for what making one does.
class WorkerChannel {
public:
    /// Tells the parent that the worker is ready.
    WorkerChannel();

    Frame receive();
    void send(FrameKind kind, std::string_view payload);

    /// From now on, sends an empty note every pulseSeconds.
    void startPulse();

private:
    ParentLink link_;
    FrameReader reader_;
    std::mutex sending_;
};

/// As serveJobs below, for a handler that also exchanges notes with the parent. Those that come between requests
/// go to `takeNote`.
int serveChannel(
    const std::function<std::string(std::string_view request, WorkerChannel& channel)>& handle,
    const std::function<void(std::string_view note)>& takeNote = [](std::string_view) {});

/// A worker's whole main: answers each request with what `handle` returns, until the parent hangs up or dies, which
/// ends this process and all that it started, even in the middle of a job. Whatever the process prints goes to the
/// job's log. An exception from `handle` is logged and ends the worker. Returns the exit status.
int serveJobs(const std::function<std::string(std::string_view request)>& handle);

} // namespace tw
