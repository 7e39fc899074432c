#pragma once

#include "app/cli/output.h"
#include "engine/actions/inspect/inspection.h"

// What inspect --show assembly prints.
namespace tw::cli {

Json jsonOfAssembly(const TrialAssembly& listed);

/// The counts, then the listing with its source lines and its hot loop marked in comments.
std::string assemblyReport(const TrialAssembly& listed);

/// The counts and the hot loops, side by side.
std::string assemblyComparison(const TrialAssembly& left, const TrialAssembly& right);

} // namespace tw::cli
