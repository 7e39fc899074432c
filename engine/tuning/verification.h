#pragma once

#include "engine/tuning/contest/final.h"
#include "engine/tuning/phase.h"
#include "engine/tuning/run_plan.h"

namespace tw {

/// How long the verification should be given, as things stand.
double verificationSeconds(TaskRuns& tasks, const RunPlan& plan, double elapsedSeconds);

/// The end of a run: a final for each task that lacks a verdict, within the time that is left.
class Verification final : public RunPhase {
public:
    Verification(TaskRuns& tasks, const RunPlan& plan, const RunClock& clock, BoutRunner& bouts, Notices& notices);

    void advance(bool pausing) override;
    bool isAtRest() const override { return !final_; }
    bool isOver() const override { return !final_ && due_.empty(); }
    std::optional<double> deadline() const override;
    void giveUp() override;
    const char* stage() const override { return bouts_.isBuilding() ? "build" : "verify"; }
    std::optional<double> secondsLeft() const override { return std::max(0.0, expectedEnd_ - clock_.elapsed()); }
    const TaskRun* taskInHand() const override { return inHand_; }

private:
    void startFinal();

    TaskRuns& tasks_;
    const RunPlan& plan_;
    const RunClock& clock_;
    BoutRunner& bouts_;
    Notices& notices_;
    /// With the seconds that each would like.
    std::deque<std::pair<TaskRun*, double>> due_;
    std::optional<Final> final_;
    const TaskRun* inHand_ = nullptr;
    double expectedEnd_ = 0;
};

} // namespace tw
