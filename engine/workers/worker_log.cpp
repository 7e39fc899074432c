#include "engine/workers/worker_log.h"

#include "engine/study/columns.h"

#include <algorithm>

namespace tw {

int WorkerLog::addPool(const std::vector<std::string>& names, bool ofDevices, bool orderly) {
    Pool& pool = pools_.emplace_back();
    pool.orderly = orderly;
    for (const std::string& name : names) {
        pool.workers.push_back({{name, ofDevices}});
    }
    return static_cast<int>(pools_.size()) - 1;
}

void WorkerLog::handOut(Pool& pool) {
    for (Worker& worker : pool.workers) {
        if (worker.jobs.empty() && !pool.waiting.empty()) {
            worker.jobs.push_back(pool.waiting.front());
            worker.shown.since = unixTimeNow();
            pool.waiting.pop_front();
        }
    }
}

void WorkerLog::takeAway(Pool& pool, std::uint64_t job) {
    std::erase(pool.waiting, job);
    for (Worker& worker : pool.workers) {
        if (!worker.jobs.empty() && worker.jobs.front() == job) {
            worker.shown.since = unixTimeNow();
        }
        std::erase(worker.jobs, job);
    }
}

void WorkerLog::submitted(int pool, std::uint64_t job, JobLabel label) {
    Pool& own = pools_.at(pool);
    own.labels[job] = std::move(label);
    if (own.orderly) {
        own.waiting.push_back(job);
        handOut(own);
    }
}

void WorkerLog::began(int pool, std::uint64_t job, int worker) {
    takeAway(pools_.at(pool), job);
    Worker& own = pools_[pool].workers.at(worker);
    if (own.jobs.empty()) {
        own.shown.since = unixTimeNow();
    }
    own.jobs.push_back(job);
}

void WorkerLog::ended(int pool, std::uint64_t job, bool failed) {
    constexpr std::size_t mostSpans = 4096;
    Pool& own = pools_.at(pool);
    const JobLabel& label = own.labels[job];
    for (Worker& worker : own.workers) {
        if (std::ranges::find(worker.jobs, job) != worker.jobs.end()) {
            spans_.push_back({0, worker.shown.name, label.work, label.task, failed, worker.shown.since, unixTimeNow()});
            ++worker.shown.jobsDone;
        }
    }
    if (spans_.size() > mostSpans) {
        spans_.pop_front();
    }
    own.labels.erase(job);
    takeAway(own, job);
    handOut(own);
}

void WorkerLog::abandonAll() {
    for (Pool& pool : pools_) {
        pool.labels.clear();
        pool.waiting.clear();
        for (Worker& worker : pool.workers) {
            worker.jobs.clear();
        }
    }
}

std::vector<WorkerProgress> WorkerLog::workers() const {
    std::vector<WorkerProgress> all;
    for (const Pool& pool : pools_) {
        for (const Worker& worker : pool.workers) {
            const auto place = worker.shown.isDevice ? all.end() : std::ranges::find_if(all, &WorkerProgress::isDevice);
            WorkerProgress& shown = *all.insert(place, worker.shown);
            const auto label = worker.jobs.empty() ? pool.labels.end() : pool.labels.find(worker.jobs.front());
            if (label != pool.labels.end()) {
                shown.work = label->second.work;
                shown.task = label->second.task;
            }
        }
    }
    return all;
}

std::vector<WorkerSpan> WorkerLog::takeSpans() {
    std::vector<WorkerSpan> spans(spans_.begin(), spans_.end());
    spans_.clear();
    return spans;
}

} // namespace tw
