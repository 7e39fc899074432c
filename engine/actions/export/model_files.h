#pragma once

#include "engine/actions/export/library_files.h"
#include "engine/workloads/model/tuned_model.h"

namespace tw {

/// The header first; then the examples and the CMake package.
std::vector<TextFile> modelTextFiles(const std::string& name, const TunedModel& model);

} // namespace tw
