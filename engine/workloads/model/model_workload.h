#pragma once

#include "engine/compiler/model.h"
#include "engine/workloads/workload.h"

namespace tw {

/// An ONNX model, whose layers are built-in operators.
const Workload& modelWorkload();

/// The sizes that a model was tuned with. Throws InputError if the record is damaged.
ModelOptions sizesOf(const WorkloadRecord& workload);

} // namespace tw
