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

/// A verdict's times while it stands, so that the last estimate is the one that the study gives afterwards.
TaskProgress progressOf(TaskSearch& task) {
    TaskProgress shown{task.task().id, {}, {}, task.open, task.skipped, task.favoured, task.pins()};
    if (task.verified && task.verdict) {
        shown.bestSeconds = task.verdict->seconds;
        shown.baselineSeconds = task.verdict->baselineSeconds;
        return shown;
    }
    const auto usualSecondsOf = [&](const Candidate* candidate) {
        return candidate == nullptr ? std::nullopt : std::optional(candidate->steadySeconds * task.board.usualDrift());
    };
    shown.bestSeconds = usualSecondsOf(task.board.leader());
    shown.baselineSeconds = usualSecondsOf(task.board.baseline());
    return shown;
}

std::optional<double> totalOf(const RunContext& context, std::optional<double> TaskProgress::* time) {
    double total = otherLayersSecondsOf(context.run);
    for (std::size_t index = 0; index < context.tasks.size(); ++index) {
        const std::optional<double>& seconds = context.progress.tasks[index].*time;
        if (!seconds) {
            return std::nullopt;
        }
        total += static_cast<double>(context.tasks[index].task().count) * *seconds;
    }
    return context.tasks.empty() ? std::nullopt : std::optional(total);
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
    progress.estimatedSeconds = totalOf(context_, &TaskProgress::bestSeconds);
    progress.estimatedBaselineSeconds = totalOf(context_, &TaskProgress::baselineSeconds);
    progress.workers = context_.bench.log.workers();
    progress.devices = context_.bench.deviceStatuses();
}

} // namespace tw
