#pragma once

#include "engine/trial/messages/build_messages.h"
#include "engine/workers/worker_pool.h"

#include <functional>

namespace tw {

/// The builder beside the running program. Throws WorkError if it is missing.
WorkerCommand localBuilder();

/// Builders working side by side. WorkerPool's rules for threads, callbacks and cancelling hold.
class BuildPool {
public:
    BuildPool(int jobs, FailureHandler onFailure, WorkerCommand builder = localBuilder());

    void warmUp() { pool_.warmUp(); }

    /// A builder that crashes twice, or overruns, gives a reply too: build_error or build_timeout.
    void build(const BuildRequest& request, double timeoutSeconds, std::function<void(BuildReply)> done);

    void cancelAll() { pool_.cancelAll(); }
    int unfinishedJobs() const { return pool_.unfinishedJobs(); }
    std::string printedSoFar() const { return pool_.printedSoFar(); }

private:
    WorkerPool pool_;
};

/// Starts a builder for one request and waits for it. It needs no event loop; keep it off the window's thread.
/// The watcher is called several times a second, and abandons the build by throwing. Throws WorkError if the builder
/// cannot be started.
BuildReply buildNow(
    const BuildRequest& request, double timeoutSeconds = 60, const WorkerCommand& builder = localBuilder(),
    const std::function<void()>& watcher = [] {});

} // namespace tw
