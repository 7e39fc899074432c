#include "engine/tuning/run_reporter.h"

#include "engine/tuning/control_table.h"
#include "engine/tuning/run_publisher.h"
#include "engine/tuning/run_steering.h"

#include <algorithm>

namespace tw {
namespace {

constexpr double secondsBetweenListening = 0.1;
constexpr double secondsBetweenPublishing = 0.3;
constexpr double rateWindowSeconds = 5;

TaskProgress progressOf(const TaskSearch& task) {
    const std::optional<Estimate> times = estimateOf({{1, &task.standing()}});
    return {task.task().id, task.bestSeconds(), times ? times->baselineSeconds : std::nullopt, task.open, task.skipped,
            task.favoured,  task.pins()};
}

std::optional<Estimate> totalOf(const RunContext& context) {
    std::vector<Share> shares;
    shares.reserve(context.tasks.size());
    for (const TaskSearch& task : context.tasks) {
        shares.push_back({task.task().count, &task.standing()});
    }
    return estimateOf(shares, otherLayersSecondsOf(context.run));
}

} // namespace

RunReporter::RunReporter(RunContext& context)
    : context_(context), listenedAt_(context.bench.now()), publishedAt_(listenedAt_) {
    context.observer = this;
}

RunReporter::~RunReporter() {
    context_.observer = nullptr;
}

void RunReporter::look() {
    const double now = context_.bench.now();
    if (context_.run.id != 0 && now - listenedAt_ >= secondsBetweenListening) {
        listenedAt_ = now;
        // It is published with the answer, so that whoever hears the one can read the other.
        answerControls(context_.study, context_.run.id, [this](const Control& control) {
            takeControl(context_, control);
            publish();
        });
    }
    if (now - publishedAt_ >= secondsBetweenPublishing) {
        publish();
    }
}

void RunReporter::report() {
    if (context_.progress.activity != publishedActivity_) {
        publish();
        return;
    }
    renewTotals();
    context_.listener.progressed(context_.progress);
}

void RunReporter::publish() {
    publishedAt_ = context_.bench.now();
    publishedActivity_ = context_.progress.activity;
    renewTotals();
    renewRate();
    renewDetails();
    if (context_.run.id != 0) {
        publishRun(context_.study, context_.run, context_.progress, context_.bench.log.takeSpans());
    }
    context_.listener.progressed(context_.progress);
}

void RunReporter::renewTotals() {
    Progress& progress = context_.progress;
    const Budget& budget = context_.plan.budget;
    progress.elapsedSeconds = context_.elapsed();
    progress.secondsLeft = context_.secondsLeft();
    progress.budget = budget;
    progress.nextBudget = context_.controls.finishEarly ? Budget() : context_.plan.next;
    progress.trialLimit = budget.trials;
    if (budget.trialsPerTask) {
        const std::int64_t all = *budget.trialsPerTask * std::ssize(context_.tasks);
        progress.trialLimit = std::min(all, budget.trials.value_or(all));
    }
}

void RunReporter::renewRate() {
    const double now = context_.elapsed();
    if (counts_.empty() || now > counts_.back().first) {
        counts_.emplace_back(now, context_.trials);
    }
    while (counts_.size() > 2 && now - counts_[1].first >= rateWindowSeconds) {
        counts_.pop_front();
    }
    const auto [then, trialsThen] = counts_.front();
    const bool goes = context_.progress.activity != Activity::Paused && now > then;
    context_.progress.trialsPerSecond = goes ? static_cast<double>(context_.trials - trialsThen) / (now - then) : 0;
}

void RunReporter::renewDetails() {
    Progress& progress = context_.progress;
    progress.tasks.resize(context_.tasks.size());
    std::ranges::transform(context_.tasks, progress.tasks.begin(), progressOf);
    const std::optional<Estimate> total = totalOf(context_);
    progress.estimatedSeconds = total ? std::optional(total->seconds) : std::nullopt;
    progress.estimatedBaselineSeconds = total ? total->baselineSeconds : std::nullopt;
    progress.workers = context_.bench.log.workers();
    progress.devices = context_.bench.deviceStatuses();
}

} // namespace tw
