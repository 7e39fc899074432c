#pragma once

#include "engine/study/study_writer.h"
#include "engine/tuning/steering/control.h"

#include <functional>

// The study's table of controls: a sender adds a row, and the run writes its answer into it.
namespace tw {

/// Returns the control's number.
std::int64_t postControl(const Study& study, std::int64_t run, const Control& control);

/// Nothing until the run has read it; then empty, or the reason why it was refused.
std::optional<std::string> answerTo(const Study& study, std::int64_t control);

/// Sees to it that no run takes the control. False if one already has.
bool withdrawControl(const Study& study, std::int64_t control);

/// Hands the run's unanswered controls to `take` in order. It refuses one by throwing InputError.
void answerControls(StudyWriter& study, std::int64_t run, const std::function<void(const Control&)>& take);

} // namespace tw
