#pragma once

#include "engine/workloads/proposal/entries.h"

namespace tw::proposal {

/// For a function that returns its only result, or takes references, enums or pointers to structs in C++: a source that
/// includes the user's, and calls it from a function of numbers and buffers. Nothing if none is needed, or none helps.
std::optional<ProposalRequest> adapterFor(const Function& entry, ProposalRequest request, bool isCpp);

} // namespace tw::proposal
