#pragma once

#include "engine/toolchains/survey.h"
#include "engine/workers/known_good.h"

namespace tw {

struct Diagnosis {
    /// Nothing if the runner is broken.
    std::optional<DeviceInfo> device;
    std::vector<StageReport> stages;
    /// How much longer a module takes to load when it is new. Nothing if a stage is broken.
    std::optional<double> firstLoadSeconds;
    /// What makes timings here slow or untrue.
    std::vector<std::string> warnings;
    std::vector<BuildFunctionReport> buildFunctions;
};

/// Tries every stage on this machine, in a temporary folder. It waits, so a window calls it on another thread.
Diagnosis diagnose(Errands& errands);

/// The same with workers of its own, and with the build functions of a settings file, by default the user's.
Diagnosis diagnose(const std::filesystem::path& settingsFile, const std::function<void()>& watcher);

} // namespace tw
