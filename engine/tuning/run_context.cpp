#include "engine/tuning/run_context.h"

#include "engine/task/text.h"

#include <algorithm>

namespace tw {

RunContext::RunContext(StudyWriter& study, Bench& bench, const RunControls& controls, const RunListener& listener,
                       double startedAt)
    : study(study), bench(bench), controls(controls), listener(listener), startedAt_(startedAt) {
    bench.watcher = [this] { watch(); };
}

RunContext::~RunContext() {
    bench.watcher = [] {};
    bench.releaseTurn();
}

void RunContext::watch() {
    if (controls.stop) {
        throw Interrupted();
    }
    if (deadline && !pausedAt_ && elapsed() > *deadline) {
        turn_.reset();
        throw OutOfTime();
    }
    if (ownSeconds() - reportedAt_ > 0.5) {
        report();
    }
}

void RunContext::enter(const std::string& stage) {
    const double now = ownSeconds();
    run.profile[stage_] += now - stageStartedAt_;
    stage_ = stage;
    stageStartedAt_ = now;
}

void RunContext::save() {
    enter("store");
    run.elapsedSeconds = stageStartedAt_;
    study.updateRun(run);
}

void RunContext::sitOutPause() {
    bench.releaseTurn();
    turn_.reset();
    save();
    pausedAt_ = bench.now();
    const Activity activity = std::exchange(progress.activity, Activity::Paused);
    report();
    while (controls.paused) {
        bench.idle();
    }
    startedAt_ += bench.now() - *std::exchange(pausedAt_, std::nullopt);
    progress.activity = activity;
    report();
}

void RunContext::takeTurn(MachineUse use) {
    if (controls.stop) {
        throw Interrupted();
    }
    if (controls.paused) {
        sitOutPause();
    }
    if (turn_ == use) {
        return;
    }
    enter("wait");
    const Activity activity = progress.activity;
    bench.takeTurn(use, [&] {
        progress.activity = Activity::WaitingForTurn;
        warn("Another tuner is running on this machine. The two take turns, so each makes fewer trials.");
    });
    progress.activity = activity;
    turn_ = use;
}

BuildModule RunContext::buildRequest(const TaskSearch& task, const Config& config) {
    return {task.task().spec, config, run.conditions.target, run.conditions.threads, study.newModulePath(run)};
}

bool RunContext::ensureBuilt(TaskSearch& task, const std::vector<Candidate*>& candidates) {
    std::vector<Candidate*> missing;
    std::vector<BuildModule> requests;
    for (Candidate* candidate : candidates) {
        if (std::error_code error; !std::filesystem::exists(candidate->module, error)) {
            missing.push_back(candidate);
            requests.push_back(buildRequest(task, candidate->config));
        }
    }
    if (missing.empty()) {
        return true;
    }
    takeTurn(MachineUse::Building);
    enter("build");
    // These have been built before, so the limit is only against a builder that hangs.
    std::vector<BuildReply> replies = bench.build(requests, std::max(options.buildTimeoutSeconds, 60.0));
    for (std::size_t index = 0; index < missing.size(); ++index) {
        Candidate& candidate = *missing[index];
        if (!replies[index].outcome.ok()) {
            disqualify(task, candidate.trial, replies[index].outcome);
            return false;
        }
        candidate.module = requests[index].module;
        candidate.object = std::move(replies[index].object);
        if (study.trial(candidate.trial)->module.empty()) {
            study.setModule(candidate.trial, candidate.module);
        }
    }
    return true;
}

double RunContext::runTimeout(const TaskSearch& task) const {
    return runTimeoutFor(options, timing, task.task(), task.baselineSeconds);
}

MeasureRequest RunContext::measureRequest(const TaskSearch& task, const Candidate& candidate) const {
    return {.spec = task.task().spec,
            .threads = run.conditions.threads,
            .module = {candidate.module, candidate.object.symbol},
            .timing = timing,
            .timeoutSeconds = runTimeout(task)};
}

RetimeRequest RunContext::retimeRequest(const TaskSearch& task, const std::vector<Candidate*>& candidates) const {
    RetimeRequest request{.spec = task.task().spec, .threads = run.conditions.threads, .timing = timing};
    for (const Candidate* candidate : candidates) {
        request.modules.push_back({candidate->module, candidate->object.symbol});
    }
    // They have all met the limit once; a near miss now should not cost the verdict.
    request.timeoutSeconds = std::max(10.0, 2 * runTimeout(task));
    return request;
}

void RunContext::disqualify(TaskSearch& task, std::int64_t trial, const Outcome& outcome) {
    warn(concat("Trial ", trial, " of ", task.task().id, " is out of the contest, having failed when repeated (",
                nameOf(outcome.status), "): ", outcome.message));
    task.board.remove(trial);
}

void RunContext::inform(const std::string& message) const {
    listener.noticed({Notice::Level::Info, message});
}

void RunContext::warn(const std::string& message, const std::string& topic) {
    if (warned_.insert(topic.empty() ? message : topic).second) {
        listener.noticed({Notice::Level::Warning, message});
    }
}

void RunContext::warnAbout(const Conditions& conditions) {
    for (const std::string& warning : warningsAbout(conditions)) {
        warn(warning);
    }
}

void RunContext::turnTo(const TaskSearch& task) {
    if (progress.task != task.task().id) {
        progress.task = task.task().id;
        progress.taskIndex = static_cast<int>(&task - tasks.data());
        progress.currentGflops.reset();
    }
    progress.bestGflops = gflopsOf(task.task().flop, task.fastestSeconds);
}

void RunContext::expectEndIn(std::optional<double> seconds) {
    expectedEnd_ = seconds ? std::optional(elapsed() + *seconds) : std::nullopt;
}

void RunContext::report() {
    reportedAt_ = ownSeconds();
    progress.elapsedSeconds = elapsed();
    progress.secondsLeft = expectedEnd_ ? std::optional(std::max(0.0, *expectedEnd_ - elapsed())) : std::nullopt;
    const auto sumOver = [&](Candidate* (Leaderboard::*pick)()) -> std::optional<double> {
        double sum = 0;
        for (TaskSearch& task : tasks) {
            const Candidate* candidate = (task.board.*pick)();
            if (candidate == nullptr) {
                return std::nullopt;
            }
            sum += static_cast<double>(task.task().count) * candidate->steadySeconds * task.board.usualDrift();
        }
        return tasks.empty() ? std::nullopt : std::optional(sum);
    };
    progress.estimatedSeconds = sumOver(&Leaderboard::leader);
    progress.estimatedBaselineSeconds = sumOver(&Leaderboard::baseline);
    listener.progressed(progress);
}

} // namespace tw
