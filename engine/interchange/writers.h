#pragma once

#include "engine/interchange/trial_table.h"
#include "engine/study/study.h"

#include <functional>

// A study's trials in other tuners' formats.
namespace tw {

/// The trials, which need their details, as T4 results 1.0.0 with times in milliseconds.
void writeT4(const RowSource<TrialRow>& rows, const TextSink& write);

struct AutoTvmBests {
    /// The log's own lines, in its order.
    std::string text;
    std::vector<std::int64_t> trials;
    std::vector<std::string> notices;
};

/// What TVM's pick_best would keep of the included trials that came from AutoTVM logs. Throws InputError if that is
/// nothing: Tunewright's own configs mean nothing to TVM.
AutoTvmBests autoTvmBestsOf(const Study& study, const std::function<bool(const Trial&)>& includes);

} // namespace tw
