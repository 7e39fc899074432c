#pragma once

#include "engine/base/platform/power.h"
#include "engine/tuning/machine.h"
#include "engine/tuning/search.h"
#include "engine/tuning/steering/helm.h"
#include "engine/tuning/verification.h"
#include "engine/tuning/whole_model.h"

namespace tw {

/// One run, as one event loop: a job ends, the state changes, the next jobs start. run() alone ever waits.
class RunLoop {
public:
    /// Opens the tasks. `progressed` hears what is published in the study.
    RunLoop(StudyWriter& study, Bench& bench, RunControls& controls, RunTerms terms, const RunPlan& plan,
            RunClock clock, Notices notices, std::function<void(const Progress&)> progressed);
    RunLoop(const RunLoop&) = delete;
    RunLoop& operator=(const RunLoop&) = delete;
    ~RunLoop() { bench_.abandon(); }

    Helm& helm() { return helm_; }
    bool hasWork();

    /// Adds the run to the study, in the row of the one that chose its precisions, if one did.
    void begin(const DeviceInfo& device, std::int64_t inPlaceOf = 0);
    /// Searches and verifies. Throws Interrupted on a stop.
    void run();
    /// Drops the jobs in hand, and stays live but at rest until the user has mended the files. Throws Interrupted on
    /// a stop, or if that takes so long that nobody can be there.
    void awaitMending(const std::function<bool()>& isMended);

    /// Throws FilesEdited.
    void requireNoEdit();

    /// Stores how the run ended, if it began.
    void close(RunState state);

    const Run& stored() const { return run_; }
    const RunPlan& plan() const { return plan_; }
    const Tally& tally() const { return search_.tally(); }
    /// As it was last published.
    const Progress& progress() const { return progress_; }

private:
    RunPhase& phase();
    bool startNextPhase();
    void endIfNearLimit();
    void listen();
    bool advance();
    void rest();
    bool isAwake();
    void publish();
    std::optional<Estimate> describeTasks();
    void accountForTasks();

    StudyWriter& study_;
    Bench& bench_;
    RunControls& controls_;
    std::function<void(const Progress&)> progressed_;
    const RunTerms terms_;
    RunPlan plan_;
    Run run_;
    RunClock clock_;
    Notices notices_;
    Turns turns_;
    Planner planner_;
    Helm helm_;
    BoutRunner bouts_;
    Search search_;
    /// While it lasts, it is the phase.
    std::optional<Verification> verification_;
    /// So is this, which comes once within the search and once after the verification.
    WholeModelStage wholeModel_;
    bool timesWholeModel_ = false;
    /// As they were when the peak was last measured.
    int peaksSeen_ = 0;
    std::optional<Headroom> headroom_;
    /// A control that comes during the verification, such as more budget, starts the search again.
    bool searchesAgain_ = false;
    bool isReconnecting_ = false;
    bool awaitsMending_ = false;
    /// Empty during a pause.
    std::optional<StayAwake> awake_{std::in_place};
    Progress progress_;
    TrialRate rate_;
    /// On the bench's clock.
    double listenedAt_ = 0;
    double publishedAt_ = 0;
    bool isFinished_ = false;
};

} // namespace tw
