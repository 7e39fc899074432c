#pragma once

#include "engine/compiler/llvm/machine_code.h"
#include "engine/trial/messages/build_messages.h"

namespace tw {

/// A builder's one job. A failure is in the reply's outcome.
BuildReply build(const BuildRequest& request);

/// The kernel as IR or assembly, for a person to read. Throws.
std::string listing(const BuildModule& request, Emit emit);

} // namespace tw
