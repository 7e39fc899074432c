#pragma once

#include "engine/workers/devices/device_spec.h"
#include "engine/workers/devices/device_status.h"
#include "engine/workers/worker_pool.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tw {

struct DevicePoolOptions {
    /// Where the key's CPUs differ, the one to use if a device has it: that of the study's earlier trials.
    std::string preferredCpu;
    /// Leaves the runner on the device, so that later connections need not copy it.
    bool keepRunner = false;
    /// The wait before a device is tried again doubles from the first to the longest.
    double firstRetrySeconds = 0.5;
    double longestRetrySeconds = 30;
    /// A runner speaks every few seconds. One that is silent for so long is lost.
    double silenceSeconds = 30;
    /// The pool fails when work has waited so long while no device was connected or busy.
    double giveUpSeconds = 120;
    /// Pools with one number do not find each other's devices busy. Without it, the pool has one of its own.
    std::optional<std::uint32_t> tuner;
};

/// The devices of one key, behind one queue. Requests name local files, which travel as bytes; replies are checked.
/// A lost device's requests go back to the head of the queue, and the device is tried again. Only devices with one
/// and the same CPU get work. WorkerPool's rules for threads and callbacks hold, but replies come in any order.
class DevicePool {
public:
    /// Starts to connect. `onFailure` hears that no device could be used at the start, or that all have stayed away.
    DevicePool(const std::vector<DeviceSpec>& devices, FailureHandler onFailure, DevicePoolOptions options = {});
    /// Hangs up, which releases allocations, and may wait a second for that: keep it off the window's thread.
    ~DevicePool();
    DevicePool(const DevicePool&) = delete;
    DevicePool& operator=(const DevicePool&) = delete;

    /// Answers with the key's CPU and target. It waits while the devices are busy.
    void hello(std::function<void(DeviceInfo)> done);

    /// The reply is of the request's own kind. `member` is a position in statuses(). A request for one member goes
    /// ahead of the queue, and to any other if that one is lost; `done` is told which answered.
    JobId submit(RunRequest request, std::optional<int> member, std::function<void(RunReply, int member)> done);

    template <typename Reply>
    JobId ask(RunRequest request, std::optional<int> member, std::function<void(Reply, int member)> done) {
        return submit(std::move(request), member, [done = std::move(done)](RunReply reply, int answerer) {
            done(std::get<Reply>(std::move(reply)), answerer);
        });
    }

    /// Has each idle device compute a task's reference, without waiting for it.
    void prepare(const PrepareRequest& request);

    /// A cancelled request's callback is never called. No connection is given up for it.
    void cancel(JobId job);
    void cancelAll();
    int unfinishedJobs() const;

    /// Hangs up, which ends Slurm's jobs and frees a board for other tuners. The next request or hello connects again.
    /// Does nothing while a request is unfinished.
    void release();

    /// Devices that take work now. Two unfinished requests for each keep them all going.
    int usableDevices() const;
    /// One for each runner, always in the same order.
    std::vector<DeviceStatus> statuses() const;

    /// Hears a sentence for the user when a device is lost, busy, left out or back.
    void onNotice(std::function<void(const std::string&)> listener);
    /// Hears that a member begins a request, which may happen more than once. Unlike the other callbacks, it may come
    /// from within submit(), and must leave the pool alone.
    void onStart(std::function<void(JobId, int member)> listener);

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace tw
