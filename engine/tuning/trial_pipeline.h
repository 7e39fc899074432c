#pragma once

#include "engine/tuning/attempt.h"
#include "engine/tuning/device_paces.h"
#include "engine/tuning/run_context.h"

#include <list>

namespace tw {

/// Moves attempts through the builders and then the devices. Unless the devices are remote, nothing is timed while
/// anything is being built; with one such device, attempts come out in the order in which they went in.
class TrialPipeline {
public:
    explicit TrialPipeline(RunContext& context);
    TrialPipeline(const TrialPipeline&) = delete;
    TrialPipeline& operator=(const TrialPipeline&) = delete;
    ~TrialPipeline();

    /// Starts to build them. The caller has a turn for that.
    void add(std::vector<Attempt> attempts);

    /// Gives the devices as much of what is built as keeps them going. The caller has a turn for that.
    void dispatch(const BenchCapacity& capacity);

    /// Until a worker has finished something, or `orElse` holds.
    void wait(const std::function<bool()>& orElse);

    std::vector<Attempt> takeFinished();

    /// Of those that are built and wait for a device.
    std::vector<Attempt> takeWaiting(const std::function<bool(const Attempt&)>& unwanted);

    /// Gives up the workers' jobs.
    std::vector<Attempt> takeAll();

    /// Shares the time since the last call among the attempts that took it. Returns it if there are none.
    double charge(const BenchCapacity& capacity);

    bool isEmpty() const { return attempts_.empty() && failedBuilds_.empty() && timing_ == 0; }
    int size() const { return static_cast<int>(attempts_.size()); }
    int building() const { return building_; }
    int timing() const { return timing_; }
    int waiting() const;
    bool holds(const std::function<bool(const Attempt&)>& matches) const;

    /// Of the attempts within, which no trial names yet.
    std::set<std::filesystem::path> modules() const;

private:
    void startMeasuring(Attempt& attempt);
    void startControl(std::size_t task, int device);
    std::vector<Attempt> take(const std::function<bool(const Attempt&)>& matches);

    RunContext& context_;
    /// Workers' callbacks point into it.
    std::list<Attempt> attempts_;
    std::vector<Attempt> failedBuilds_;
    int building_ = 0;
    int timing_ = 0;
    std::uint64_t replies_ = 0;
    std::uint64_t repliesSeen_ = 0;
    double chargedAt_;
    DevicePaces paces_;
    /// Pairs of a task and a device.
    std::vector<std::pair<std::size_t, int>> dueControls_;
};

} // namespace tw
