#pragma once

#include "engine/base/platform/power.h"
#include "engine/study/study_writer.h"
#include "engine/tuning/run_plan.h"
#include "engine/tuning/task_search.h"
#include "engine/tuning/tuning_run.h"
#include "engine/workers/devices/device_spec.h"

#include <set>

namespace tw {

/// Thrown out of a call to the bench that would overrun the time budget.
struct OutOfTime {};

/// Looks after a run while it waits for the bench.
class RunObserver {
public:
    virtual ~RunObserver() = default;

    /// Called many times a second.
    virtual void look() = 0;
    /// Tells the front end how the run stands.
    virtual void report() = 0;
};

/// Work that goes on beside whatever call is waiting for the bench.
class BackgroundWork {
public:
    virtual ~BackgroundWork() = default;

    virtual void carryOn() = 0;
    /// Waits for the workers' jobs, and records and settles them, unless the pause is called off first.
    virtual void comeToRest() = 0;
};

/// What the search and the verification share: the run's state, its clock, and its ways to the bench.
class RunContext {
public:
    /// `startedAt` is on the bench's clock.
    RunContext(StudyWriter& study, Bench& bench, RunControls& controls, const RunListener& listener, double startedAt);
    RunContext(const RunContext&) = delete;
    RunContext& operator=(const RunContext&) = delete;
    ~RunContext();

    /// Seconds of the budget that are spent, by this run and those that it carries on. Pauses do not count.
    double elapsed() const { return plan.spentSeconds + ownSeconds(); }
    bool timesLocally() const { return options.device == localDeviceKey; }
    bool isPastDeadline() const { return deadline && !pausedAt_ && elapsed() > *deadline; }

    /// Takes seconds that have just passed off the run's clock.
    void discount(double seconds) { startedAt_ += seconds; }

    /// Time from now on is put down to this stage in the run's profile.
    void enter(const std::string& stage);

    /// Commits the elapsed time and the profile.
    void save();

    /// Honours a stop or a pause.
    void heedControls();

    /// Heeds the controls, and waits for this machine if the work needs it and the turn is not in hand.
    void takeTurn(MachineUse use);
    void releaseTurn();

    /// Builds what checking the task needs, and those of the candidates that this run has no module for.
    /// One that no longer builds leaves the board: then false.
    bool ensureBuilt(TaskSearch& task, const std::vector<Candidate*>& candidates);

    BuildModule buildRequest(const TaskSearch& task, const Config& config);
    MeasureRequest measureRequest(const TaskSearch& task, const Candidate& candidate) const;
    RetimeRequest retimeRequest(const TaskSearch& task, const std::vector<Candidate*>& candidates) const;
    double runTimeout(const TaskSearch& task) const;

    /// Takes a candidate that failed when it was run again out of the contest, and says so.
    void disqualify(TaskSearch& task, std::int64_t trial, const Outcome& outcome);

    void inform(const std::string& message) const;

    /// Says it once for each topic.
    void warn(const std::string& message, const std::string& topic = {});

    /// The same for a reason to doubt the run's times, which the study keeps.
    void warnOfTimes(const std::string& message, const std::string& topic = {});
    void warnAbout(const Conditions& conditions);

    /// Makes this the task that `progress` speaks of.
    void turnTo(const TaskSearch& task);
    void report() const;

    /// Sets when the run is expected to end, so that the time left counts down between reports.
    void expectEndIn(std::optional<double> seconds);
    std::optional<double> secondsLeft() const;

    StudyWriter& study;
    Bench& bench;
    RunControls& controls;
    const RunListener& listener;
    RunObserver* observer = nullptr;
    BackgroundWork* background = nullptr;

    TuningOptions options;
    TimingOptions timing;
    RunPlan plan;
    Run run;
    std::vector<Task> workloadTasks;
    /// In the same order.
    std::vector<TaskSearch> tasks;
    Progress progress;
    /// Of this run alone.
    std::int64_t trials = 0;
    std::int64_t failures = 0;
    /// A control has changed what there is to search, and the search has not yet seen it.
    bool steered = false;

    /// A pause waits while a leader is being challenged, so that whoever exports during it gets the winner.
    bool defersPause = false;

    /// Past this much elapsed time, a call to the bench throws OutOfTime.
    std::optional<double> deadline;

private:
    double ownSeconds() const { return (pausedAt_ ? *pausedAt_ : bench.now()) - startedAt_; }
    void look() const;
    void watch();
    void sitOutPause();

    double startedAt_;
    std::optional<double> pausedAt_;
    /// Empty during a pause.
    std::optional<StayAwake> awake_{std::in_place};
    std::string stage_ = "start";
    double stageStartedAt_ = 0;
    std::optional<double> expectedEnd_;
    std::optional<MachineUse> turn_;
    /// Background work neither starts within a wait for the machine or within itself, nor sits out a pause.
    bool inBackground_ = false;
    std::set<std::string> warned_;
};

} // namespace tw
