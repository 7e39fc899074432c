#pragma once

#include "engine/trial/messages/run_messages.h"

namespace tw {

/// Pins the calling thread, as timing a kernel does. Throws WorkError if the system refuses the threads.
PeakReply measurePeak(const PeakRequest& request);

} // namespace tw
