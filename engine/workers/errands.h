#pragma once

#include "engine/workers/bench.h"

namespace tw {

/// Thrown by a watcher when the user has asked to stop.
struct Interrupted {};

/// A bench's jobs one at a time, as calls that wait, for work that has nothing else to do meanwhile.
class Errands {
public:
    /// The watcher is called several times a second while a call waits. By throwing, it abandons the job.
    explicit Errands(
        Bench& bench, std::function<void()> watcher = [] {})
        : bench_(bench), watcher_(std::move(watcher)) {}

    Bench& bench() const { return bench_; }

    void takeTurn(MachineUse use) {
        waitUntil([&] { return bench_.takeTurn(use); });
    }

    DeviceInfo hello() {
        return std::get<DeviceInfo>(await<RunReply>([&](auto done) { bench_.run(HelloRequest(), {}, {}, done); }));
    }

    BuildReply build(const BuildModule& request, double timeoutSeconds) {
        return await<BuildReply>([&](auto done) { bench_.build(request, timeoutSeconds, {}, done); });
    }

    template <typename Request = MeasureRequest>
    typename Request::Reply measure(Request request, const JobLabel& label = {}) {
        const auto start = [&](auto done) { bench_.runAtHome(std::move(request), label, done); };
        return std::get<typename Request::Reply>(await<RunReply>(start));
    }

    void waitUntil(const std::function<bool()>& holds) {
        try {
            while (!holds()) {
                watcher_();
                bench_.wait();
            }
        } catch (...) {
            bench_.abandon(); // The job's callback refers to the caller's variables.
            throw;
        }
    }

private:
    template <typename Reply>
    Reply await(const auto& start) {
        std::optional<Reply> reply;
        start([&](Reply arrived, auto... /*device*/) { reply = std::move(arrived); });
        waitUntil([&] { return reply.has_value(); });
        return std::move(*reply);
    }

    Bench& bench_;
    std::function<void()> watcher_;
};

} // namespace tw
