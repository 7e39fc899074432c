#include "engine/tuning/pipeline.h"

#include "engine/trial/facts.h"
#include "engine/tuning/full_disk.h"

#include <algorithm>

namespace tw {
namespace {

bool isWaiting(const Attempt& attempt) {
    return attempt.built && !attempt.runTimeoutSeconds && !attempt.task->jobs.tunable().lacksReference();
}

std::vector<Attempt> takeFrom(std::list<Attempt>& attempts, const std::function<bool(const Attempt&)>& matches) {
    std::vector<Attempt> taken;
    for (auto attempt = attempts.begin(); attempt != attempts.end();) {
        if (matches(*attempt)) {
            taken.push_back(std::move(*attempt));
            attempt = attempts.erase(attempt);
        } else {
            ++attempt;
        }
    }
    return taken;
}

} // namespace

void Pipeline::add(std::vector<Attempt> attempts) {
    for (Attempt& added : attempts) {
        TaskRun& task = *added.task;
        if (task.jobs.tunable().lacksReference() && !holds(task)) {
            ++building_;
            task.jobs.buildReference(bench_, study_.newModulePath(run_), [this] { --building_; });
        }
        const BuildModule request = task.jobs.tunable().buildRequest(added.config, study_.newModulePath(run_));
        if (&added == attempts.data() && timing_ == 0 && request.isOfOperator()) {
            bench_.prepare(request.spec, task.task.id);
        }
        Attempt& attempt = attempts_.emplace_back(std::move(added));
        attempt.module = request.module;
        ++building_;
        task.jobs.build(bench_, request, task.jobs.buildTimeoutSeconds(), [this, &attempt](BuildReply reply) {
            attempt.built = std::move(reply);
            attempt.builtOnFullDisk = isDiskFull(study_.path());
            --building_;
        });
    }
}

bool Pipeline::dispatch(const BenchCapacity& capacity, const std::function<bool(Attempt&)>& admits) {
    for (const auto& [task, device] : std::exchange(dueControls_, {})) {
        startControl(*task, device);
    }
    // A remote device is sent its next module while it times the last.
    const int most = capacity.remote ? 2 * capacity.devices : capacity.devices;
    for (auto attempt = attempts_.begin(); attempt != attempts_.end() && (timing_ < most || capacity.remote);
         ++attempt) {
        if (!isWaiting(*attempt) || awaitsTwin(*attempt)) {
            continue;
        }
        if (isFinishedWithoutDevice(*attempt)) {
            untimed_.push_back(std::move(*attempt));
        } else if (timing_ >= most) {
            continue;
        } else if (admits(*attempt)) {
            startMeasuring(*attempt);
            continue;
        }
        attempts_.erase(attempt);
        return true;
    }
    return false;
}

bool Pipeline::isFinishedWithoutDevice(Attempt& attempt) const {
    const TaskRun& task = *attempt.task;
    // Whoever tries a config by hand wants it timed.
    if (attempt.built->outcome.ok() && attempt.origin != Attempt::Origin::Hand) {
        attempt.twin = task.twins.find(study_, attempt.built->outcome, task.jobs.runTimeoutSeconds());
    }
    return attempt.twin || !attempt.built->outcome.ok();
}

/// Whether the same code is on a device now.
bool Pipeline::awaitsTwin(const Attempt& attempt) const {
    const std::string code = factOf(attempt.built->outcome, fact::code);
    return !code.empty() && std::ranges::any_of(attempts_, [&](const Attempt& other) {
        return other.runTimeoutSeconds && factOf(other.built->outcome, fact::code) == code;
    });
}

void Pipeline::startMeasuring(Attempt& attempt) {
    TaskRun& task = *attempt.task;
    MeasureRequest request = task.jobs.measure({attempt.module, attempt.built->object.symbol});
    // Whoever tries a config by hand wants its time, however slow it is.
    if (!attempt.baseline && attempt.origin != Attempt::Origin::Hand) {
        request.bestSeconds = task.contest.board.leaderSecondsNow();
    }
    attempt.runTimeoutSeconds = request.timeoutSeconds;
    ++timing_;
    bench_.run(std::move(request), std::nullopt, {"time", task.task.id}, [this, &attempt](RunReply reply, int device) {
        attempt.measured = std::get<MeasureReply>(std::move(reply));
        if (device != bench_.homeDevice()) {
            attempt.pace = paces_.paceOf(device);
            if (attempt.task->contest.board.leader() != nullptr && paces_.isDueAfterTrial(device)) {
                dueControls_.emplace_back(attempt.task, device);
            }
        }
        --timing_;
    });
}

void Pipeline::startControl(TaskRun& task, int device) {
    const Candidate* leader = task.contest.board.leader();
    if (leader == nullptr || leader->module.empty()) {
        return;
    }
    ++timing_;
    bench_.run(task.jobs.measure(leader->kernel()), device, {"control", task.task.id},
               [this, atHome = *task.contest.board.leaderSecondsNow()](const RunReply& reply, int by) {
                   if (const std::optional<double> seconds = std::get<MeasureReply>(reply).seconds) {
                       paces_.addControl(by, *seconds / atHome);
                   }
                   --timing_;
               });
}

std::vector<Attempt> Pipeline::takeFinished() {
    std::vector<Attempt> finished = takeFrom(attempts_, [](const Attempt& one) { return one.measured.has_value(); });
    std::ranges::move(std::exchange(untimed_, {}), std::back_inserter(finished));
    return finished;
}

std::vector<Attempt> Pipeline::takeWaiting(const std::function<bool(const Attempt&)>& unwanted) {
    return takeFrom(attempts_, [&](const Attempt& attempt) { return isWaiting(attempt) && unwanted(attempt); });
}

std::vector<Attempt> Pipeline::takeAll() {
    building_ = 0;
    timing_ = 0;
    dueControls_.clear();
    return takeFrom(attempts_, [](const Attempt& /*attempt*/) { return true; });
}

double Pipeline::charge(double seconds, const BenchCapacity& capacity) {
    if (attempts_.empty()) {
        return capacity.remote ? 0 : seconds;
    }
    const auto wasSent = [](const Attempt& attempt) { return attempt.runTimeoutSeconds.has_value(); };
    const auto sent = static_cast<int>(std::ranges::count_if(attempts_, wasSent));
    // Idle devices are nobody's cost. Charged to the few trials at hand, they would keep the scheduler from giving
    // more.
    const int shares = std::max(sent == 0 ? size() : sent, capacity.remote ? capacity.devices : 1);
    for (Attempt& attempt : attempts_) {
        if (sent == 0 || wasSent(attempt)) {
            attempt.costSeconds += seconds / shares;
        }
    }
    return 0;
}

int Pipeline::waiting() const {
    return static_cast<int>(std::ranges::count_if(attempts_, isWaiting));
}

bool Pipeline::holds(const TaskRun& task) const {
    return std::ranges::count(attempts_, &task, &Attempt::task) > 0;
}

std::set<std::filesystem::path> Pipeline::modules() const {
    std::set<std::filesystem::path> modules;
    for (const Attempt& attempt : attempts_) {
        modules.insert(attempt.module);
    }
    return modules;
}

} // namespace tw
