#pragma once

#include "engine/base/platform/work_folder.h"
#include "engine/tuning/phase.h"
#include "engine/tuning/run_clock.h"
#include "engine/tuning/run_plan.h"
#include "engine/tuning/turns.h"
#include "engine/workloads/model/tuned_model.h"

namespace tw {

/// Times a model whole, on this machine, and stores the evaluations.
///
/// A first look, once every task has its baseline, gives ONNX Runtime's time and shows what the last stage will cost.
/// That stage times the tasks' finalists in their places, and then the winners against the baselines and ONNX Runtime.
/// What it overturns it stores as verdicts, so every view and export follows. Its failures cost only the measurement.
class WholeModelStage final : public RunPhase {
public:
    WholeModelStage(StudyWriter& study, const Run& run, const RunTerms& terms, const RunPlan& plan, Bench& bench,
                    const RunClock& clock, TaskRuns& tasks, Turns& turns, Notices& notices);

    bool wantsFirstLook() const;
    void startFirstLook();
    /// Of a time limit, for the last stage.
    double secondsToKeep() const;
    /// False if it has nothing to do, or no time.
    bool startLastStage();

    void advance(bool pausing) override;
    bool isAtRest() const override { return jobs_ == 0; }
    bool isOver() const override { return round_ == Round::None; }
    std::optional<double> deadline() const override;
    void giveUp() override;
    const char* stage() const override { return "model"; }
    std::optional<double> secondsLeft() const override;
    const TaskRun* taskInHand() const override { return nullptr; }

private:
    enum class Round { None, FirstLook, Choosing, Confirming };

    struct Build {
        WorkFolder folder;
        ModelPass pass;
        BuildReply reply;
    };

    /// One build: a trial for each task, or 0 where its baseline has none.
    using LineUp = std::vector<std::int64_t>;

    /// In seconds. They are guesses until the first look.
    struct Costs {
        double build = 0, setUp = 0, pass = 0, peerPass = 0;
    };

    bool applies() const;
    Costs costs() const;
    double timingSeconds(Round round) const;
    double secondsFor(Round round) const;
    bool hasTimeFor(double seconds) const;
    bool mayChoose() const;

    void start(Round round);
    void step();
    bool loadModel();
    std::vector<LineUp> lineUps() const;
    void startBuild(const LineUp& lineUp);
    void startTiming();
    void take(TimedModels timed);
    void chooseWinners(const TimedModels& timed, bool onlyBaselines);
    void store(const TimedModels& timed);

    StudyWriter& study_;
    const Run& run_;
    const RunTerms& terms_;
    const RunPlan& plan_;
    Bench& bench_;
    const RunClock& clock_;
    TaskRuns& tasks_;
    Turns& turns_;
    Notices& notices_;

    /// Its tasks are in the order of `tasks_`.
    std::optional<TunedModel> model_;
    graph::Integers sizes_;
    std::map<LineUp, Build> builds_;
    std::optional<Costs> measured_;
    bool hasLooked_ = false;
    bool hasFailed_ = false;
    bool triesPeer_ = true;
    bool hasToldOfPeer_ = false;
    /// Why ONNX Runtime has no time.
    std::string peerProblem_;

    Round round_ = Round::None;
    /// The baselines first.
    std::vector<LineUp> lineUps_;
    int jobs_ = 0;
    std::optional<TimedModels> reply_;
    bool isSecondLook_ = false;
    double roundStartedAt_ = 0, buildSeconds_ = 0, replySeconds_ = 0;
};

} // namespace tw
