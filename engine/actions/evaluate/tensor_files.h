#pragma once

#include "engine/trial/operator.h"

#include <optional>
#include <string>
#include <vector>

namespace tw {

/// For each tensor, its values if a file is given for it. A file is NAME=FILE, or else for the first tensor that has
/// none. `role` is "input" or "output". Throws InputError for a file that cannot be read or has another shape.
std::vector<std::optional<std::vector<float>>>
readTensorFiles(const std::vector<std::string>& files, const std::vector<TensorInfo>& tensors, const std::string& role);

} // namespace tw
