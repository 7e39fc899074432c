#pragma once

#include "engine/protocol/run_messages.h"
#include "engine/workers/worker_pool.h"

#include <functional>
#include <string>

namespace tw {

/// The runner beside the running program. Throws WorkError if it is missing.
WorkerCommand localRunner();

/// Where modules are checked and timed: one runner, which takes requests one at a time, in order. Whatever a kernel
/// does, its request gets a reply. WorkerPool's rules for threads, callbacks and cancelling hold.
class Device {
public:
    explicit Device(FailureHandler onFailure, WorkerCommand runner = localRunner());

    JobId hello(std::function<void(DeviceInfo)> done);
    JobId prepare(const std::string& spec, std::function<void(PrepareReply)> done);
    JobId measure(const MeasureRequest& request, std::function<void(MeasureReply)> done);
    JobId retime(const RetimeRequest& request, std::function<void(RetimeReply)> done);

    /// Cancelling a running request costs the references that the runner has computed.
    void cancel(JobId job) { pool_.cancel(job); }
    void cancelAll() { pool_.cancelAll(); }
    int unfinishedJobs() const { return pool_.unfinishedJobs(); }

private:
    template <typename Reply>
    JobId send(const RunRequest& request, double timeoutSeconds, std::function<void(Reply)> done);

    FailureHandler onFailure_;
    WorkerPool pool_;
};

} // namespace tw
