#pragma once

#include "engine/base/platform/power.h"
#include "engine/tuning/run_plan.h"
#include "engine/tuning/run_terms.h"
#include "engine/tuning/tuning_run.h"

namespace tw {

/// The start of a run with an error budget, while its tasks are not known yet. It is in the study as a run without any,
/// so that it is followed, stopped and resumed like every run. The tuning then takes over its row and its budget, of
/// which it spends nothing.
class PrecisionStage {
public:
    PrecisionStage(StudyWriter& study, RunControls& controls, const RunListener& listener, const RunPlan& plan);

    /// Gives the workload in its chosen mix. The terms are those of the model as it is. Throws Interrupted on a stop,
    /// and InputError for bad samples, mostly before it has changed the study.
    WorkloadRecord run(const RunTerms& terms);

    /// With what the user has added meanwhile.
    const RunPlan& plan() const { return plan_; }
    /// Zero until it is in the study.
    std::int64_t runId() const { return run_.id; }

    /// Stores how it ended, if no tuning followed.
    void close(RunState state);

private:
    void watch();
    void take(const Control& control);
    void rest();
    void publish();

    StudyWriter& study_;
    RunControls& controls_;
    const RunListener& listener_;
    RunPlan plan_;
    Run run_;
    Progress progress_{Activity::ChoosingPrecisions};
    /// Empty during a pause.
    std::optional<StayAwake> awake_{std::in_place};
    double startedAt_;
    double publishedAt_ = 0;
};

} // namespace tw
