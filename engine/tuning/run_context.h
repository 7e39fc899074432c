#pragma once

#include "engine/store/study_writer.h"
#include "engine/tuning/run_plan.h"
#include "engine/tuning/task_search.h"
#include "engine/tuning/tuning_run.h"

#include <set>

namespace tw {

/// Thrown out of a call to the bench that would overrun the time budget.
struct OutOfTime {};

/// What the search and the verification share: the run's state, its clock, and its ways to the bench.
class RunContext {
public:
    /// `startedAt` is on the bench's clock.
    RunContext(StudyWriter& study, Bench& bench, const RunControls& controls, const RunListener& listener,
               double startedAt);
    RunContext(const RunContext&) = delete;
    RunContext& operator=(const RunContext&) = delete;
    ~RunContext();

    /// Seconds of the budget that are spent, by this run and those that it carries on. Pauses do not count.
    double elapsed() const { return plan.spentSeconds + ownSeconds(); }

    /// Time from now on is put down to this stage in the run's profile.
    void enter(const std::string& stage);

    /// Commits the elapsed time and the profile.
    void save();

    /// Waits for the machine. Asking again for the turn in hand only honours a pause or a stop.
    void takeTurn(MachineUse use);

    /// Builds those that this run has no module for. One that no longer builds leaves the board: then false.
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

    void warnAbout(const Conditions& conditions);

    /// Makes this the task that `progress` speaks of.
    void turnTo(const TaskSearch& task);
    void report();

    /// Sets when the run is expected to end, so that the time left counts down between reports.
    void expectEndIn(std::optional<double> seconds);

    StudyWriter& study;
    Bench& bench;
    const RunControls& controls;
    const RunListener& listener;

    TuningOptions options;
    TimingOptions timing;
    RunPlan plan;
    Run run;
    std::vector<TaskSearch> tasks;
    Progress progress;
    /// Of this run alone.
    std::int64_t trials = 0;
    std::int64_t failures = 0;

    /// Past this much elapsed time, a call to the bench throws OutOfTime.
    std::optional<double> deadline;

private:
    double ownSeconds() const { return (pausedAt_ ? *pausedAt_ : bench.now()) - startedAt_; }
    void watch();
    void sitOutPause();

    double startedAt_;
    std::optional<double> pausedAt_;
    std::string stage_ = "start";
    double stageStartedAt_ = 0;
    double reportedAt_ = 0;
    std::optional<double> expectedEnd_;
    std::optional<MachineUse> turn_;
    std::set<std::string> warned_;
};

} // namespace tw
