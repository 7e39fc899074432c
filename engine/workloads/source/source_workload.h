#pragma once

#include "engine/workloads/workload.h"

namespace tw {

/// The user's own C or C++ kernel, which a kernel file describes. Its task's spec is that file's absolute path.
const Workload& sourceWorkload();

} // namespace tw
