#pragma once

#include "engine/store/study.h"
#include "engine/tuning/bench.h"
#include "engine/tuning/options.h"

namespace tw {

struct Rerun {
    /// The stored trial, with the new outcome and times, and no module.
    Trial trial;
    /// Why the two may differ, such as another CPU.
    std::vector<std::string> notices;
};

/// The options of the run that made the trial. Throws InputError if the study has no such trial.
TuningOptions optionsOfTrial(const Study& study, std::int64_t trial);

/// Builds, checks and times a trial's config again, in a temporary folder. The study is not changed.
Rerun rerunTrial(const Study& study, std::int64_t trial, const TuningOptions& options, Bench& bench);

} // namespace tw
