#pragma once

#include "engine/base/error.h"

#include <QTimer>

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

class Worker;

/// Hears that workers cannot be started or understood, which is no job's fault. By then every unfinished job has
/// been cancelled. A later job tries again.
using FailureHandler = std::function<void(const WorkError&)>;

struct WorkerCommand {
    std::filesystem::path program;
    std::vector<std::string> arguments;
};

struct JobResult {
    enum class End { Replied, Died, TimedOut };

    End end = End::Replied;
    std::string reply;
    /// If the worker died, words that follow its name, such as "crashed with SIGSEGV (bad memory access)".
    std::string death;
    /// What the worker printed during the job: valid UTF-8, cut with a mark if long.
    std::string log;
};

/// Long-lived worker processes that each do one job at a time. It needs its thread's event loop and never blocks it.
/// Callbacks come from that loop, never from within a call, and may use or destroy the pool.
class WorkerPool {
public:
    struct Options {
        WorkerCommand command;
        int workers = 1;
        /// A worker is replaced after so many, which bounds what it can leak. Zero for never.
        int jobsPerWorker = 0;
        double startTimeoutSeconds = 60;
        /// Whether a job whose worker dies is given to another, once, since the death may have come from outside.
        bool triesTwice = false;
    };

    WorkerPool(Options options, FailureHandler onFailure);
    /// Kills the workers and all that they started. No callback follows.
    ~WorkerPool();
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;

    /// Starts the workers ahead of the first job.
    void warmUp();

    /// Jobs start in order. The timeout counts from when a ready worker is given the job.
    void submit(std::string_view request, double timeoutSeconds, std::function<void(JobResult)> done);

    /// No callback follows. Workers that are running a job are killed.
    void cancelAll();
    /// Cancels all jobs, kills all workers and tells the failure handler.
    void fail(const WorkError& error);

    /// Jobs waiting or running.
    int unfinishedJobs() const;
    /// The end of what a running job's command has printed, as its worker announced it.
    std::string printedSoFar() const;
    std::vector<std::int64_t> workerProcessIds() const;

private:
    struct Job {
        std::string frame;
        double timeoutSeconds = 0;
        std::function<void(JobResult)> done;
        bool hasSpareTry = false;
    };

    struct Seat {
        Worker* worker = nullptr;
        std::optional<Job> job;
    };

    void hire(int spareStarts = 2);
    void dismissIf(const std::function<bool(const Seat&)>& doomed);
    void dispatch();
    void finish(Worker* worker, JobResult result, bool replace);
    void keepWatch();
    void checkDeadlines();

    Options options_;
    FailureHandler onFailure_;
    std::deque<Job> waiting_;
    std::vector<Seat> seats_;
    QTimer watch_;
};

} // namespace tw
