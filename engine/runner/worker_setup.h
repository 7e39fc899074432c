#pragma once

#include "engine/trial/build_function.h"

#include <filesystem>

// The worker initialiser and the pre-load hook, on the device.
namespace tw {

/// In the supervisor, before it starts a child. What an earlier call set is undone.
void applyEnvironment(const WorkerSetup& setup);

/// In the child, before each module is loaded: loads the libraries that are not loaded yet, then runs the hook, whose
/// output goes to the trial's log. Throws WorkError, which is a load_error.
void prepareToLoad(const WorkerSetup& setup, const std::filesystem::path& module);

} // namespace tw
