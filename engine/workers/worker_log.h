#pragma once

#include "engine/tuning/steering/progress.h"

#include <deque>
#include <map>

namespace tw {

struct JobLabel {
    /// Such as "time".
    std::string work = "time";
    std::string task;
};

/// Which worker does which job, and when, for a timeline. Jobs are known by numbers that are unique within their pool.
class WorkerLog {
public:
    /// Adds a pool of workers, and returns its number. In an orderly pool, jobs begin in order as workers come free.
    int addPool(const std::vector<std::string>& names, bool ofDevices, bool orderly);

    void submitted(int pool, std::uint64_t job, JobLabel label);
    /// For a pool that is not orderly. It may be said before submitted(), and again if the job moves.
    void began(int pool, std::uint64_t job, int worker);
    void ended(int pool, std::uint64_t job, bool failed);
    void abandonAll();

    /// Builders first.
    std::vector<WorkerProgress> workers() const;
    /// Those that have ended since the last call, or the latest thousands of them.
    std::vector<WorkerSpan> takeSpans();

private:
    struct Worker {
        WorkerProgress shown;
        /// The first is the one in hand; a device may be sent the next ahead.
        std::deque<std::uint64_t> jobs;
    };

    struct Pool {
        std::vector<Worker> workers;
        bool orderly = false;
        std::map<std::uint64_t, JobLabel> labels;
        std::deque<std::uint64_t> waiting;
    };

    static void takeAway(Pool& pool, std::uint64_t job);
    static void handOut(Pool& pool);

    std::vector<Pool> pools_;
    std::deque<WorkerSpan> spans_;
};

} // namespace tw
