#include "engine/workers/worker_log.h"

#include "engine/study/columns.h"

#include <algorithm>

namespace tw {

WorkerLog::WorkerLog(const std::vector<std::string>& names, bool ofDevices, bool orderly) : orderly_(orderly) {
    for (const std::string& name : names) {
        lanes_.push_back({{name, ofDevices}});
    }
}

void WorkerLog::handOut() {
    for (int lane = 0; lane < std::ssize(lanes_); ++lane) {
        if (lanes_[lane].jobs.empty() && !waiting_.empty()) {
            began(waiting_.front(), lane);
        }
    }
}

void WorkerLog::takeAway(std::uint64_t job) {
    std::erase(waiting_, job);
    for (Lane& lane : lanes_) {
        if (!lane.jobs.empty() && lane.jobs.front() == job) {
            lane.shown.since = unixTimeNow();
        }
        std::erase(lane.jobs, job);
    }
}

void WorkerLog::submitted(std::uint64_t job, JobLabel label) {
    labels_[job] = std::move(label);
    if (orderly_) {
        waiting_.push_back(job);
        handOut();
    }
}

void WorkerLog::began(std::uint64_t job, int worker) {
    takeAway(job);
    Lane& lane = lanes_.at(worker);
    if (lane.jobs.empty()) {
        lane.shown.since = unixTimeNow();
    }
    lane.jobs.push_back(job);
}

std::optional<WorkerSpan> WorkerLog::ended(std::uint64_t job, bool failed) {
    std::optional<WorkerSpan> span;
    for (Lane& lane : lanes_) {
        if (std::ranges::count(lane.jobs, job) > 0) {
            span = {0, lane.shown.name, labels_[job].work, labels_[job].task, failed, lane.shown.since, unixTimeNow()};
            ++lane.shown.jobsDone;
        }
    }
    labels_.erase(job);
    takeAway(job);
    handOut();
    return span;
}

void WorkerLog::abandonAll() {
    labels_.clear();
    waiting_.clear();
    for (Lane& lane : lanes_) {
        lane.jobs.clear();
    }
}

void WorkerLog::addWorkersTo(std::vector<WorkerProgress>& all) const {
    for (const Lane& lane : lanes_) {
        WorkerProgress& shown = all.emplace_back(lane.shown);
        if (!lane.jobs.empty()) {
            shown.work = labels_.at(lane.jobs.front()).work;
            shown.task = labels_.at(lane.jobs.front()).task;
        }
    }
}

} // namespace tw
