#pragma once

#include "engine/study/trial_appender.h"

namespace tw {

/// Adds the trials of the other study that are missing, with their runs, notes, verdicts and kernels. Whatever the
/// order in which studies are merged, the trials and the winners are the same.
///
/// What the other study calls "local" keeps that name only if it is this study's machine too. Otherwise it is named
/// by `device`, or by its CPU. `carryOn` is given the share that is done, and returns false to stop.
void mergeStudy(const Study& other, TrialAppender& trials, TrialCounts& counts, const std::string& device,
                const std::function<bool(double)>& carryOn);

} // namespace tw
