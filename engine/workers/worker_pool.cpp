#include "engine/workers/worker_pool.h"

#include "engine/base/text.h"
#include "engine/trial/messages/announcements.h"
#include "engine/workers/worker.h"

#include <algorithm>
#include <utility>

namespace tw {

WorkerPool::WorkerPool(Options options, FailureHandler onFailure)
    : options_(std::move(options)), onFailure_(std::move(onFailure)) {
    watch_.setInterval(static_cast<int>(Deadline::pollSeconds * 1000));
    watch_.callOnTimeout([this] { checkDeadlines(); });
}

WorkerPool::~WorkerPool() {
    dismissIf([](const Seat&) { return true; });
}

void WorkerPool::warmUp() {
    while (std::ssize(seats_) < options_.workers) {
        hire();
    }
}

void WorkerPool::submit(std::string_view request, double timeoutSeconds, std::function<void(JobResult)> done) {
    waiting_.push_back(
        {framed(FrameKind::LoggedRequest, request), timeoutSeconds, std::move(done), options_.triesTwice});
    dispatch();
}

void WorkerPool::cancelAll() {
    waiting_.clear();
    dismissIf([](const Seat& seat) { return seat.job.has_value(); });
}

int WorkerPool::unfinishedJobs() const {
    return static_cast<int>(std::ssize(waiting_) +
                            std::ranges::count_if(seats_, [](const Seat& seat) { return seat.job.has_value(); }));
}

std::string WorkerPool::printedSoFar() const {
    const auto busy = std::ranges::find_if(seats_, [](const Seat& seat) { return seat.job.has_value(); });
    return busy == seats_.end() ? "" : announcementsIn(busy->worker->latestLog()).printed;
}

std::vector<std::int64_t> WorkerPool::workerProcessIds() const {
    return transformed(seats_, [](const Seat& seat) -> std::int64_t { return seat.worker->processId(); });
}

/// A worker that is killed or held up by a virus scanner as it starts is no sign that the next will be. On Windows,
/// that looks like any other failure.
void WorkerPool::hire(int spareStarts) {
    Worker::Events events;
    events.ready = [this](Worker*) { dispatch(); };
    events.replied = [this](Worker* worker, JobResult result) {
        finish(worker, std::move(result), options_.jobsPerWorker > 0 && worker->jobsDone() >= options_.jobsPerWorker);
    };
    events.lost = [this](Worker* worker, JobResult result) { finish(worker, std::move(result), true); };
    events.failedToStart = [this, spareStarts](Worker* worker, const WorkError& error) {
        if (spareStarts == 0 || error.code() != "cannot_start" || worker->hasTimedOut()) {
            fail(error);
            return;
        }
        dismissIf([&](const Seat& seat) { return seat.worker == worker; });
        hire(spareStarts - 1);
    };
    seats_.push_back({new Worker(options_.command, options_.startTimeoutSeconds, std::move(events))});
    keepWatch();
}

void WorkerPool::dismissIf(const std::function<bool(const Seat&)>& doomed) {
    std::erase_if(seats_, [&](const Seat& seat) {
        if (!doomed(seat)) {
            return false;
        }
        seat.worker->dismiss();
        return true;
    });
}

void WorkerPool::dispatch() {
    std::size_t onTheirWay = 0;
    for (Seat& seat : seats_) {
        if (seat.worker->isIdle() && !waiting_.empty()) {
            seat.job = std::move(waiting_.front());
            waiting_.pop_front();
            seat.worker->run(seat.job->frame, seat.job->timeoutSeconds);
            keepWatch();
        } else if (!seat.job) {
            ++onTheirWay;
        }
    }
    for (; onTheirWay < waiting_.size() && std::ssize(seats_) < options_.workers; ++onTheirWay) {
        hire();
    }
}

// Here and in fail(), the callback comes last because it may destroy the pool.
void WorkerPool::finish(Worker* worker, JobResult result, bool replace) {
    std::optional<Job> job = std::exchange(std::ranges::find(seats_, worker, &Seat::worker)->job, {});
    if (job && result.end == JobResult::End::Died && std::exchange(job->hasSpareTry, false)) {
        waiting_.push_front(std::move(*job));
        job.reset();
    }
    dismissIf([&](const Seat& seat) { return replace && seat.worker == worker; });
    dispatch();
    if (job) {
        job->done(std::move(result));
    }
}

void WorkerPool::fail(const WorkError& error) {
    waiting_.clear();
    dismissIf([](const Seat&) { return true; });
    if (const FailureHandler onFailure = onFailure_) {
        onFailure(error);
    }
}

/// One slow timer for all jobs costs less than a timer for each.
void WorkerPool::keepWatch() {
    if (!watch_.isActive()) {
        watch_.start();
    }
}

void WorkerPool::checkDeadlines() {
    if (std::ranges::all_of(seats_, [](const Seat& seat) { return seat.worker->isIdle(); })) {
        watch_.stop();
    }
    for (const Seat& seat : seats_) {
        seat.worker->checkDeadline();
    }
}

} // namespace tw
