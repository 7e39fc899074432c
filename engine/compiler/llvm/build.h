#pragma once

#include "engine/trial/messages/build_messages.h"

namespace tw {

/// A builder's one job. A failure is in the reply's outcome.
BuildReply build(const BuildRequest& request);

/// The kernel as text, for a person to read. Throws.
std::string listing(const BuildModule& request, Listing kind);

} // namespace tw
