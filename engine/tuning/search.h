#pragma once

#include "engine/tuning/contest/settling.h"
#include "engine/tuning/phase.h"
#include "engine/tuning/pipeline.h"
#include "engine/tuning/planner.h"
#include "engine/tuning/recorder.h"

namespace tw {

/// Spends a run's budget: propose, build, time, record, settle. On this machine a batch goes through these one after
/// the other. With remote devices they overlap, and the pipeline is kept full even while a batch is being settled.
class Search final : public RunPhase {
public:
    Search(StudyWriter& study, Run& run, const RunTerms& terms, Bench& bench, RunClock& clock, Planner& planner,
           Turns& turns, BoutRunner& bouts, Notices& notices);

    void advance(bool pausing) override;
    bool isAtRest() const override;
    bool isOver() const override;
    std::optional<double> deadline() const override { return planner_.deadline(); }
    void giveUp() override;
    const char* stage() const override;
    std::optional<double> secondsLeft() const override { return planner_.secondsLeft(); }
    const TaskRun* taskInHand() const override { return tally().lastTask; }

    const Tally& tally() const { return recorder_.tally(); }
    /// Trials that are built and wait for a device.
    int queued() const { return pipeline_.waiting(); }
    bool isBuilding() const { return pipeline_.building() > 0; }
    /// How often it has measured what the device can do at most.
    int peaksMeasured() const { return peaksMeasured_; }
    /// Before it goes on after another phase, whose time is no trial's cost.
    void restart() { chargedAt_ = clock_.elapsed(); }

private:
    /// Finding what the device can do at most, and what the layers that are no tasks cost.
    enum class Limits { Known, OtherLayersDue, PeakDue, Measuring };

    bool step(bool pausing);
    void collect();
    bool dispatch();
    bool refill();
    TaskRun* taskToSettle(bool pausing);
    void startSettling(TaskRun& task);
    void finishSettling();
    void pruneIfDue(TaskRun& task);
    void findLimits();
    void renewFloor(TaskRun& task);
    double charge();
    bool usesHome() const { return settling_ || limits_ != Limits::Known; }

    StudyWriter& study_;
    Run& run_;
    const RunTerms& terms_;
    Bench& bench_;
    RunClock& clock_;
    Planner& planner_;
    Turns& turns_;
    BoutRunner& bouts_;
    Notices& notices_;
    Pipeline pipeline_;
    Recorder recorder_;
    BenchCapacity capacity_;
    /// By task: trials that are recorded, but that no board, tuner or scheduler has heard of.
    std::map<std::size_t, std::vector<Attempt>> unsettled_;
    std::optional<Settling> settling_;
    Limits limits_ = Limits::Known;
    int peaksMeasured_ = 0;
    double nextLimitsAt_ = 0;
    double chargedAt_ = 0;
    double buildingSince_ = 0;
    std::int64_t prunedAtTrial_ = 0;
    double prunedAt_ = 0;
};

} // namespace tw
