#include "engine/tuning/run_context.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/tuning/full_disk.h"

#include <QScopedValueRollback>

#include <algorithm>

namespace tw {

RunContext::RunContext(StudyWriter& study, Bench& bench, RunControls& controls, const RunListener& listener,
                       double startedAt)
    : study(study), bench(bench), controls(controls), listener(listener), startedAt_(startedAt) {
    bench.watcher = [this] { watch(); };
}

RunContext::~RunContext() {
    bench.watcher = [] {};
    bench.releaseTurn();
}

void RunContext::look() const {
    if (observer != nullptr) {
        observer->look();
    }
    if (controls.stop) {
        throw Interrupted();
    }
}

void RunContext::watch() {
    look();
    if (isPastDeadline()) {
        turn_.reset();
        throw OutOfTime();
    }
    if (background != nullptr && !inBackground_) {
        const QScopedValueRollback within(inBackground_, true);
        const QScopedValueRollback label(bench.label);
        const std::string stage = stage_;
        background->carryOn();
        enter(stage);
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
    if (background != nullptr) {
        background->comeToRest();
    }
    if (!controls.paused) {
        return;
    }
    releaseTurn();
    save();
    const QScopedValueRollback<BackgroundWork*> atRest(background, nullptr);
    pausedAt_ = bench.now();
    const Activity activity = std::exchange(progress.activity, Activity::Paused);
    report();
    awake_.reset();
    while (controls.paused) {
        bench.idle();
    }
    awake_.emplace();
    progress.activity = activity;
    report();
    if (!timesLocally()) {
        bench.hello(); // The devices were given back, and a cluster's queue may take longer than the whole budget.
    }
    startedAt_ += bench.now() - *std::exchange(pausedAt_, std::nullopt);
}

void RunContext::heedControls() {
    look();
    if (controls.paused && !inBackground_ && !defersPause) {
        sitOutPause();
    }
}

void RunContext::takeTurn(MachineUse use) {
    heedControls();
    if (use == MachineUse::Timing && bench.capacity().remote) {
        if (background == nullptr) {
            releaseTurn();
        }
        return;
    }
    if (turn_ == use) {
        return;
    }
    enter("wait");
    const QScopedValueRollback alone(inBackground_, true);
    const QScopedValueRollback activity(progress.activity);
    bench.takeTurn(use, [&] {
        progress.activity = Activity::WaitingForTurn;
        warn("Another tuner is running on this machine. The two take turns, so each makes fewer trials.");
    });
    turn_ = use;
}

void RunContext::releaseTurn() {
    bench.releaseTurn();
    turn_.reset();
}

BuildModule RunContext::buildRequest(const TaskSearch& task, const Config& config) {
    return task.tunable().buildRequest(config, study.newModulePath(run));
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
    if (missing.empty() && task.prepared) {
        return true;
    }
    takeTurn(MachineUse::Building);
    enter("build");
    bench.label.task = task.task().id;
    const QScopedValueRollback alone(inBackground_, true);
    if (Tunable& tunable = task.tunable(); tunable.lacksReference()) {
        const BuildModule request = tunable.referenceRequest(study.newModulePath(run));
        tunable.takeReference(request,
                              bench.build({request}, std::max(options.buildTimeoutSeconds, 30.0)).front().outcome);
    }
    task.prepared = true;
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
            .timeoutSeconds = runTimeout(task),
            .call = task.tunable().call()};
}

RetimeRequest RunContext::retimeRequest(const TaskSearch& task, const std::vector<Candidate*>& candidates) const {
    RetimeRequest request{.spec = task.task().spec, .threads = run.conditions.threads, .timing = timing};
    for (const Candidate* candidate : candidates) {
        request.modules.push_back({candidate->module, candidate->object.symbol});
    }
    // They have all met the limit once; a near miss now should not cost the verdict.
    request.timeoutSeconds = std::max(10.0, 2 * runTimeout(task));
    request.call = task.tunable().call();
    return request;
}

void RunContext::disqualify(TaskSearch& task, std::int64_t trial, const Outcome& outcome) {
    if (isDiskFull(study.path())) {
        refuseFullDisk(study.path());
    }
    // What went wrong or crashed must never be exported. A lost compiler or a slow machine is no fault of the trial's.
    const bool atFault = outcome.status == Status::WrongResult ||
                         (outcome.status == Status::Crash && factOf(outcome, fact::endedBy) != "outside");
    if (atFault) {
        study.markFailed(trial, outcome);
        task.follow(study.standing(task.task(), run.conditions));
    }
    task.board.remove(trial);
    if (const Lead* lead = task.standing().lead(); atFault && lead != nullptr) {
        // The one that leads again may have left the board long ago.
        const TrialRecord record = study.record(lead->trial).value();
        task.board.add(
            {lead->trial, record.trial.config, record.trial.baseline, *record.trial.seconds, *record.steadySeconds()});
    }
    warnOfTimes(concat("Trial ", trial, " of ", task.task().id, " is out of the contest, having failed when repeated (",
                       nameOf(outcome.status), "): ", outcome.message));
}

void RunContext::inform(const std::string& message) const {
    listener.noticed({Notice::Level::Info, message});
}

void RunContext::warn(const std::string& message, const std::string& topic) {
    if (warned_.insert(topic.empty() ? message : topic).second) {
        listener.noticed({Notice::Level::Warning, message});
    }
}

void RunContext::warnOfTimes(const std::string& message, const std::string& topic) {
    if (!warned_.contains(topic.empty() ? message : topic)) {
        run.warnings.push_back(message);
        warn(message, topic);
    }
}

void RunContext::warnAbout(const Conditions& conditions) {
    for (const std::string& warning : warningsAbout(conditions)) {
        warnOfTimes(warning);
    }
}

void RunContext::turnTo(const TaskSearch& task) {
    if (progress.task != task.task().id) {
        progress.task = task.task().id;
        progress.taskIndex = static_cast<int>(&task - tasks.data());
        progress.currentGflops.reset();
        progress.currentSeconds.reset();
    }
    progress.bestSeconds = task.bestSeconds();
    progress.bestGflops = gflopsOf(task.task().flop, task.bestSeconds());
}

void RunContext::expectEndIn(std::optional<double> seconds) {
    expectedEnd_ = seconds ? std::optional(elapsed() + *seconds) : std::nullopt;
}

std::optional<double> RunContext::secondsLeft() const {
    return expectedEnd_ ? std::optional(std::max(0.0, *expectedEnd_ - elapsed())) : std::nullopt;
}

void RunContext::report() const {
    if (observer != nullptr) {
        observer->report();
    }
}

} // namespace tw
