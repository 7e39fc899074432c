#pragma once

#include "engine/tuning/run_context.h"

// The run's side of steering.h. A control only changes the context; the search looks there at its next step.
namespace tw {

/// Throws InputError, and changes nothing, if the control does not suit the run.
void takeControl(RunContext& context, const Control& control);

/// Skips, favours and pins as the run did that published this.
void carryOnSteering(RunContext& context, const Progress& earlier);

} // namespace tw
