#pragma once

#include "engine/trial/worker_span.h"

#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace tw {

struct JobLabel {
    /// As in WorkerSpan.
    std::string work = "time";
    std::string task;
};

struct WorkerProgress {
    std::string name;
    bool isDevice = false;
    /// As in WorkerSpan, or "idle".
    std::string work = "idle";
    std::string task;
    /// Unix time at which the job in hand began.
    double since = 0;
    std::int64_t jobsDone = 0;
};

/// Which worker of one pool does which job, and when, for a timeline.
class WorkerLog {
public:
    WorkerLog() = default;
    /// In an orderly pool, jobs begin in order as workers come free.
    WorkerLog(const std::vector<std::string>& names, bool ofDevices, bool orderly);

    void submitted(std::uint64_t job, JobLabel label);
    /// For a pool that is not orderly. It is said again if the job moves.
    void began(std::uint64_t job, int worker);
    /// Nothing for a job that no worker had begun.
    std::optional<WorkerSpan> ended(std::uint64_t job, bool failed);
    void abandonAll();

    void addWorkersTo(std::vector<WorkerProgress>& all) const;

private:
    struct Lane {
        WorkerProgress shown;
        /// The first is the one in hand; a device may be sent the next ahead.
        std::deque<std::uint64_t> jobs;
    };

    void takeAway(std::uint64_t job);
    void handOut();

    std::vector<Lane> lanes_;
    bool orderly_ = false;
    std::map<std::uint64_t, JobLabel> labels_;
    std::deque<std::uint64_t> waiting_;
};

} // namespace tw
