#pragma once

#include "engine/tuning/planner.h"
#include "engine/tuning/steering/control.h"
#include "engine/tuning/steering/progress.h"
#include "engine/tuning/tuning_run.h"

namespace tw {

/// The run's side of steering.h: it turns a control into a change of the plan or of a task.
class Helm {
public:
    Helm(RunControls& controls, RunPlan& plan, Planner& planner, Notices& notices)
        : controls_(controls), plan_(plan), planner_(planner), notices_(notices) {}

    /// Throws InputError, and changes nothing, if the control does not suit the run. True if there may now be more to
    /// search.
    bool take(const Control& control);
    /// Excludes and adds as the run did that published this.
    void keepEdits(const Progress& earlier);

    /// Skips, favours and pins as it did.
    void carryOn(const Progress& earlier);

private:
    void addBudget(const Budget& added);
    void edit(TaskRun& task, const SpaceEdits& edits);
    void steer(TaskRun& task, const Control& control);

    RunControls& controls_;
    RunPlan& plan_;
    Planner& planner_;
    Notices& notices_;
};

} // namespace tw
