#pragma once

#include "engine/workers/devices/runner_connection.h"

#include <deque>
#include <functional>
#include <memory>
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

struct DeviceJob {
    RunRequest request;
    /// The member that it is meant for.
    std::optional<int> member;
    /// Empty if nobody waits for the reply.
    std::function<void(RunReply, int)> done;
    std::function<void(int)> started;
    /// How often a device was lost while at work on it.
    int losses = 0;
};

/// One runner of a DevicePool, over all its connections: it connects, and after a loss waits and connects again.
class PoolMember {
public:
    struct Events {
        std::function<void()> greeted;
        std::function<void(DeviceJob, RunReply)> replied;
        /// With the jobs that it had been sent, and whether its state is another than before.
        std::function<void(std::deque<DeviceJob>, bool news)> troubled;
    };

    PoolMember(DeviceSpec spec, DeviceStatus status, const DevicePoolOptions& options, Events events);

    /// Call it every Deadline::pollSeconds.
    void tick();

    /// Throws WorkError, and leaves the job as it was, if one of its files cannot be read.
    void send(DeviceJob& job);
    std::deque<DeviceJob>& sent() { return sent_; }
    const std::deque<DeviceJob>& sent() const { return sent_; }

    /// Hangs up, to try again later.
    void withdraw(const Trouble& trouble);
    /// Hangs up until reclaim(). Nobody may be waiting for a reply.
    void release();
    void reclaim();
    /// Hangs up for good. Ask again until it says that its clients have ended; it blocks for a moment.
    bool part();

    bool isConnected() const { return status_.state == DeviceState::Ready; }
    DeviceState state() const { return status_.state; }
    DeviceStatus status() const;

private:
    void connect();
    void hear(RunReply reply);
    void greet(DeviceInfo info);
    void report(const Trouble& trouble);
    void hangUp();

    DeviceSpec spec_;
    DevicePoolOptions options_;
    Events events_;
    DeviceStatus status_;
    std::unique_ptr<RunnerConnection> connection_;
    std::vector<std::unique_ptr<RunnerConnection>> parting_;
    std::deque<DeviceJob> sent_;
    /// The last trouble that was news. A device that greets only to be left out again is none.
    DeviceState reported_ = DeviceState::Connecting;
    double retrySeconds_;
    double retryAt_ = 0;
    double workingSince_ = 0;
    std::deque<double> recentTrials_;
};

} // namespace tw
