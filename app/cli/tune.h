#pragma once

#include "app/cli/command.h"

namespace tw::cli {

/// Makes the run, showing its progress and then its winners.
ExitStatus runSession(const TuningRequest& request, bool json);

} // namespace tw::cli
