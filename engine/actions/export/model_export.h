#pragma once

#include "engine/workloads/model/model_choice.h"

#include <string>
#include <vector>

namespace tw {

struct ExportedModel {
    /// Absolute.
    std::vector<std::filesystem::path> files;
    /// What the user should hear of, such as a task that has its baseline.
    std::vector<std::string> notices;
};

/// Writes the whole model as a library, a header, a weights file and examples, and records that in the study. If it
/// throws InputError or WorkError, the folder is as it was. It blocks, and any thread may call it.
ExportedModel exportModel(const ModelChoice& choice, const std::filesystem::path& folder, const std::string& name);

} // namespace tw
