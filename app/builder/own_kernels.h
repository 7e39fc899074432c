#pragma once

#include "engine/trial/messages/build_messages.h"

#include <optional>

namespace tw {

/// Builds or lists the user's own kernel. Nothing for any other request.
std::optional<BuildReply> buildOwnKernel(const BuildRequest& request);

} // namespace tw
