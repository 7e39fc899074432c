#pragma once

#include "engine/platform/process.h"
#include "engine/protocol/frame.h"

#include <functional>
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

private:
    ParentLink link_;
    FrameReader reader_;
};

/// As serveJobs below, for a handler that also exchanges notes with the parent.
int serveChannel(const std::function<std::string(std::string_view request, WorkerChannel& channel)>& handle);

/// A worker's whole main: answers each request with what `handle` returns, until the parent hangs up or dies, which
/// ends this process and all that it started, even in the middle of a job. Whatever the process prints goes to the
/// job's log. An exception from `handle` is logged and ends the worker. Returns the exit status.
int serveJobs(const std::function<std::string(std::string_view request)>& handle);

} // namespace tw
