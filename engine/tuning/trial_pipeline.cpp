#include "engine/tuning/trial_pipeline.h"

#include "engine/tuning/full_disk.h"

#include <algorithm>
#include <iterator>

namespace tw {
namespace {

bool isWaiting(const Attempt& attempt) {
    return attempt.built && !attempt.runTimeoutSeconds;
}

} // namespace

TrialPipeline::TrialPipeline(RunContext& context) : context_(context), chargedAt_(context.elapsed()) {}

TrialPipeline::~TrialPipeline() {
    takeAll();
}

void TrialPipeline::add(std::vector<Attempt> attempts) {
    // All are taken in first, so that none is lost if starting one throws.
    const auto first = attempts_.insert(attempts_.end(), std::make_move_iterator(attempts.begin()),
                                        std::make_move_iterator(attempts.end()));
    for (auto attempt = first; attempt != attempts_.end(); ++attempt) {
        const TaskSearch& task = context_.tasks[attempt->task];
        const BuildModule request = context_.buildRequest(task, attempt->config);
        attempt->module = request.module;
        context_.bench.label.task = task.task().id;
        if (attempt == first && timing_ == 0 && !request.kernel) {
            context_.bench.prepare(request.spec);
        }
        ++building_;
        context_.bench.startBuild(request, context_.options.buildTimeoutSeconds, [this, attempt](BuildReply reply) {
            attempt->built = std::move(reply);
            attempt->builtOnFullDisk = isDiskFull(context_.study.path());
            --building_;
            ++replies_;
        });
    }
}

void TrialPipeline::dispatch(const BenchCapacity& capacity) {
    if (building_ > 0 && !capacity.remote) {
        return;
    }
    for (const auto& [task, device] : std::exchange(dueControls_, {})) {
        startControl(task, device);
    }
    // A remote device is sent its next module while it times the last.
    const int most = capacity.remote ? 2 * capacity.devices : capacity.devices;
    int room = most - timing_;
    for (auto attempt = attempts_.begin(); attempt != attempts_.end() && (room > 0 || capacity.remote);) {
        if (isWaiting(*attempt) && !attempt->built->outcome.ok()) {
            failedBuilds_.push_back(std::move(*attempt));
            attempt = attempts_.erase(attempt);
            ++replies_;
            room -= capacity.remote ? 0 : 1;
            continue;
        }
        if (isWaiting(*attempt) && room > 0) {
            startMeasuring(*attempt);
            --room;
        }
        ++attempt;
    }
}

void TrialPipeline::startMeasuring(Attempt& attempt) {
    TaskSearch& task = context_.tasks[attempt.task];
    MeasureRequest request =
        context_.measureRequest(task, {.module = attempt.module, .object = {attempt.built->object.symbol}});
    // Whoever tries a config by hand wants its time, however slow it is.
    if (const Candidate* leader = task.board.leader();
        leader != nullptr && !attempt.baseline && attempt.origin != Attempt::Origin::Hand) {
        request.bestSeconds = leader->steadySeconds * task.board.drift();
    }
    attempt.runTimeoutSeconds = request.timeoutSeconds;
    ++timing_;
    context_.bench.label = {"time", task.task().id};
    context_.bench.startMeasure(request, std::nullopt, [this, &attempt](MeasureReply reply, int device) {
        attempt.measured = std::move(reply);
        if (device != context_.bench.homeDevice()) {
            attempt.pace = paces_.paceOf(device);
            if (context_.tasks[attempt.task].board.leader() != nullptr && paces_.isDueAfterTrial(device)) {
                dueControls_.emplace_back(attempt.task, device);
            }
        }
        --timing_;
        ++replies_;
    });
}

void TrialPipeline::startControl(std::size_t task, int device) {
    TaskSearch& search = context_.tasks[task];
    const Candidate* leader = search.board.leader();
    if (leader == nullptr || leader->module.empty()) {
        return;
    }
    const double atHome = leader->steadySeconds * search.board.drift();
    ++timing_;
    context_.bench.label = {"control", search.task().id};
    context_.bench.startMeasure(context_.measureRequest(search, *leader), device,
                                [this, atHome](const MeasureReply& reply, int by) {
                                    if (reply.seconds) {
                                        paces_.addControl(by, *reply.seconds / atHome);
                                    }
                                    --timing_;
                                    ++replies_;
                                });
}

void TrialPipeline::wait(const std::function<bool()>& orElse) {
    context_.bench.waitUntil([&] { return replies_ != repliesSeen_ || building_ + timing_ == 0 || orElse(); });
    repliesSeen_ = replies_;
}

std::vector<Attempt> TrialPipeline::take(const std::function<bool(const Attempt&)>& matches) {
    std::vector<Attempt> taken;
    for (auto attempt = attempts_.begin(); attempt != attempts_.end();) {
        if (matches(*attempt)) {
            taken.push_back(std::move(*attempt));
            attempt = attempts_.erase(attempt);
        } else {
            ++attempt;
        }
    }
    return taken;
}

std::vector<Attempt> TrialPipeline::takeFinished() {
    std::vector<Attempt> finished = take([](const Attempt& attempt) { return attempt.measured.has_value(); });
    std::ranges::move(std::exchange(failedBuilds_, {}), std::back_inserter(finished));
    return finished;
}

std::vector<Attempt> TrialPipeline::takeWaiting(const std::function<bool(const Attempt&)>& unwanted) {
    return take([&](const Attempt& attempt) { return isWaiting(attempt) && unwanted(attempt); });
}

std::vector<Attempt> TrialPipeline::takeAll() {
    if (building_ + timing_ > 0) {
        context_.bench.abandon();
        context_.releaseTurn();
    }
    building_ = 0;
    timing_ = 0;
    dueControls_.clear();
    return take([](const Attempt& /*attempt*/) { return true; });
}

double TrialPipeline::charge(const BenchCapacity& capacity) {
    const double now = context_.elapsed();
    const double seconds = now - std::exchange(chargedAt_, now);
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

int TrialPipeline::waiting() const {
    return static_cast<int>(std::ranges::count_if(attempts_, isWaiting));
}

bool TrialPipeline::holds(const std::function<bool(const Attempt&)>& matches) const {
    return std::ranges::any_of(attempts_, matches) || std::ranges::any_of(failedBuilds_, matches);
}

std::set<std::filesystem::path> TrialPipeline::modules() const {
    std::set<std::filesystem::path> modules;
    for (const Attempt& attempt : attempts_) {
        modules.insert(attempt.module);
    }
    return modules;
}

} // namespace tw
