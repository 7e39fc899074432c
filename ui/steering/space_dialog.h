#pragma once

#include "engine/trial/space.h"

namespace tw::ui {

class Workbench;

/// A task's values and constraints, to leave some out or to add some. `toExclude` starts without its tick.
void askForSpace(Workbench& bench, int task, const Config& toExclude = {});

/// At once if a run is live. Otherwise only the user's file can take it, so the dialog asks first.
void excludeValue(Workbench& bench, int task, const Config::value_type& setting);

} // namespace tw::ui
