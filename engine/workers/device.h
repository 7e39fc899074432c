#pragma once

#include "engine/trial/messages/run_messages.h"
#include "engine/workers/worker_pool.h"

#include <functional>

namespace tw {

/// The runner beside the running program. Throws WorkError if it is missing.
WorkerCommand localRunner();

/// The runner enforces a trial's limit itself. This one only catches a runner that has frozen.
double patienceSeconds(const RunRequest& request);

/// Where modules are checked and timed: one runner, which takes requests one at a time, in order. Several
/// serve to build for a GPU. Whatever a kernel
/// does, its request gets a reply. WorkerPool's rules for threads, callbacks and cancelling hold.
class Device {
public:
    explicit Device(FailureHandler onFailure, WorkerCommand runner = localRunner(), int runners = 1);

    /// The reply is of the request's own kind.
    void submit(const RunRequest& request, std::function<void(RunReply)> done);

    template <typename Request>
    void ask(const Request& request, const std::function<void(typename Request::Reply)>& done) {
        submit(request, [done](RunReply reply) { done(std::get<typename Request::Reply>(std::move(reply))); });
    }

    /// Cancelling a running request costs the references that the runner has computed.
    void cancelAll() { pool_.cancelAll(); }
    int unfinishedJobs() const { return pool_.unfinishedJobs(); }
    std::string printedSoFar() const { return pool_.printedSoFar(); }

private:
    WorkerPool pool_;
};

} // namespace tw
