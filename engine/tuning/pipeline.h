#pragma once

#include "engine/tuning/attempt.h"
#include "engine/tuning/contest/device_paces.h"

#include <list>

namespace tw {

/// Moves attempts through the builders and then the devices. With one device, they come out in the order in which
/// they went in.
class Pipeline {
public:
    Pipeline(StudyWriter& study, const Run& run, Bench& bench) : study_(study), run_(run), bench_(bench) {}

    /// Starts to build them. The caller has a turn for that.
    void add(std::vector<Attempt> attempts);
    /// Gives the devices as much of what is built as keeps them going. The caller has a turn for that.
    /// True if it met one that needs no device, which is thereby finished, or one that `admits` drops in place of
    /// having it timed.
    bool dispatch(const BenchCapacity& capacity, const std::function<bool(Attempt&)>& admits);

    std::vector<Attempt> takeFinished();
    /// Of those that are built and wait for a device.
    std::vector<Attempt> takeWaiting(const std::function<bool(const Attempt&)>& unwanted);
    /// After the bench has abandoned its jobs.
    std::vector<Attempt> takeAll();

    /// Shares seconds among the attempts that took them. Returns them if there are none.
    double charge(double seconds, const BenchCapacity& capacity);

    int size() const { return static_cast<int>(attempts_.size()); }
    int building() const { return building_; }
    int timing() const { return timing_; }
    int waiting() const;
    bool holds(const TaskRun& task) const;
    /// Of the attempts within, which no trial names yet.
    std::set<std::filesystem::path> modules() const;

private:
    bool isFinishedWithoutDevice(Attempt& attempt) const;
    bool awaitsTwin(const Attempt& attempt) const;
    void startMeasuring(Attempt& attempt);
    void startControl(TaskRun& task, int device);

    StudyWriter& study_;
    const Run& run_;
    Bench& bench_;
    /// The jobs' callbacks point into it.
    std::list<Attempt> attempts_;
    std::vector<Attempt> untimed_;
    int building_ = 0;
    int timing_ = 0;
    DevicePaces paces_;
    std::vector<std::pair<TaskRun*, int>> dueControls_;
};

} // namespace tw
