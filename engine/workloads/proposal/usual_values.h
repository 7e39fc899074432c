#pragma once

#include "engine/workloads/proposal/entries.h"
#include "engine/workloads/proposal/value.h"

// What programmers commonly mean by a parameter's name. These are only first guesses, which a trace then tests.
namespace tw::proposal {

/// Nothing for a scalar that may be a size or the step between rows.
std::optional<double> usualValueOf(const Parameter& scalar, const Function& entry);
bool mayStepBetweenRows(const Parameter& scalar);
/// For a buffer whose elements index nothing.
Value usualRangeOf(const Parameter& buffer);
bool soundsLikeScratch(const Parameter& buffer);

} // namespace tw::proposal
