#pragma once

#include "engine/tuning/steering/space_edits.h"

namespace tw::ui {

class Workbench;

/// A task's values and constraints, to leave some out or to add some. It starts with `proposed` made.
void askForSpace(Workbench& bench, int task, const SpaceEdits& proposed = {});

/// At once if a run is live. Otherwise only the user's file can take it, so the dialog asks first.
void excludeValue(Workbench& bench, int task, const Config::value_type& setting);

} // namespace tw::ui
