#pragma once

#include "engine/tuning/steering/control.h"
#include "engine/workloads/tunable.h"

// Excluding and adding values and constraints. All of these throw InputError, naming what is at fault.
namespace tw {

bool editsSpace(Control::Action action);

/// The edits after a control of that kind.
SpaceEdits editsAfter(const Control& control, SpaceEdits edits, const Tunable& task);

/// The controls that lead from one state to the other, in an order in which the space is never left empty.
std::vector<Control> controlsBetween(const SpaceEdits& from, const SpaceEdits& to, const std::string& task);

/// Those that still say something about the task, whose file may have changed since they were made.
SpaceEdits editsThatApply(SpaceEdits edits, const Tunable& task);

/// The space to search. It keeps each value in its place, so that a point keeps its meaning from edit to edit.
Space editedSpace(const Tunable& task, const SpaceEdits& edits);

} // namespace tw
