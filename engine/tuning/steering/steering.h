#pragma once

#include "engine/study/study.h"
#include "engine/tuning/options/options.h"
#include "engine/tuning/steering/control.h"
#include "engine/workloads/tunable.h"

// Steers a study's live run through a table in the study, so that it is all one whose process the run is in.
// These calls read and write the study, so a window makes them on another thread.
namespace tw {

/// Sends the control and waits until the run has taken it, usually for a tenth of a second. Throws InputError
/// ("no_live_run", "unknown_task", "bad_control" and others) or WorkError ("no_answer"); nothing has then changed.
void steer(const Study& study, const Control& control);

/// A task of the study's latest run, and how that run was last steered.
struct SteeredTask {
    std::shared_ptr<const Tunable> tunable;
    SpaceEdits edits;
};
SteeredTask steeredTask(const Study& study, const std::string& task);

/// The knobs and rules of a task of the study's latest run, for an editor. Throws InputError.
Space spaceOfTask(const Study& study, const std::string& task);

/// The whole config that a Try control stands for. Throws InputError, naming the knob, value or rule at fault.
Config configToTry(const Study& study, const Control& control);

/// For when no run is live: a run that makes this Try control's trial, retimes its task's finalists, and leaves the
/// stored budget for later. Throws as configToTry() does.
TuningRequest requestToTry(const Study& study, const Control& control);

} // namespace tw
