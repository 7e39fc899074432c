#pragma once

#include "engine/workloads/model/model_choice.h"

namespace tw {

/// Runs a model's library, which has just been built in the folder, and ONNX Runtime on the same made-up inputs. Gives
/// what the user should hear of that: nothing if the library cannot run here, or the comparison is turned off. It
/// throws only when it is cancelled.
std::optional<Message> compareExport(const Library& library, const std::string& name,
                                     const std::filesystem::path& folder, ModelChoice choice,
                                     const std::filesystem::path& settingsFile,
                                     const std::function<void(const std::string&)>& onStage);

} // namespace tw
