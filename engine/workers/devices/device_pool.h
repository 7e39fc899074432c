#pragma once

#include "engine/workers/devices/pool_member.h"
#include "engine/workers/worker_pool.h"

#include <QTimer>

#include <cmath>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tw {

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
    /// `started` hears that a member begins it, which may happen more than once. Unlike the other callbacks, it may
    /// come from within any call, and must leave the pool alone.
    void submit(RunRequest request, std::optional<int> member, std::function<void(RunReply, int member)> done,
                std::function<void(int member)> started = {});

    /// Has each idle device compute a task's reference, without waiting for it.
    void prepare(const PrepareRequest& request);

    /// No request's callback follows. No connection is given up for that.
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
    void onNotice(std::function<void(const std::string&)> listener) { onNotice_ = std::move(listener); }

private:
    int countIn(DeviceState state) const;
    bool isUsable(int index) const;
    void answer(std::function<void()> call);
    void notify(const std::string& message);
    void tick();
    void greeted(int index);
    void replied(int index, DeviceJob job, RunReply reply);
    void troubled(int index, std::deque<DeviceJob> jobs, bool news);
    void abandon(DeviceJob job, int index, const std::string& message);
    void finish(DeviceJob job, RunReply reply, int index);
    void advance();
    int sentAhead() const;
    bool sendNext(int index, bool mayTakeShared);
    void send(DeviceJob job, int index);
    void announceStart(int index) const;
    bool chooseCpu();
    bool admit(int index);
    void giveUpIfHopeless();
    void fail(const WorkError& error);

    DevicePoolOptions options_;
    FailureHandler onFailure_;
    std::function<void(const std::string&)> onNotice_ = [](const std::string&) {};
    /// Callbacks are posted to these, and come straight from the event loop, in order. Only answers can be cancelled.
    QObject answers_;
    QObject news_;
    int answersDue_ = 0;
    std::deque<PoolMember> members_;
    /// Members whose return is news.
    std::set<int> missed_;
    std::deque<DeviceJob> waiting_;
    std::vector<std::function<void(DeviceInfo)>> greeters_;
    /// The device whose CPU all that get work must have.
    std::optional<DeviceInfo> chosen_;
    double firstGreetedAt_ = HUGE_VAL;
    int blamesLeft_ = 0;
    Deadline hope_{options_.giveUpSeconds};
    QTimer timer_;
};

} // namespace tw
