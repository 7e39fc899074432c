#pragma once

#include "engine/base/error.h"
#include "engine/toolchains/survey.h"
#include "engine/tuning/options/options.h"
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
    GpuSurvey gpus;
    PeerTimes peer;
    /// Empty if there is none.
    std::filesystem::path settingsFile;
    /// All else is still tried, as if there were no settings.
    std::optional<InputError> settingsError;
};

/// Tries every stage on this machine, in a temporary folder. It waits, so a window calls it on another thread.
Diagnosis diagnose(Errands& errands);

/// The same with workers of its own, and with the build functions of a settings file, by default the user's.
Diagnosis diagnose(const std::filesystem::path& settingsFile, const std::function<void()>& watcher);

/// Those of the machine that the options name, with their settings. It waits. Throws Error.
GpuSurvey gpusFor(const TuningOptions& options, const std::function<void()>& watcher);

/// Has this machine's runner load the ONNX Runtime that it finds with this setting. It waits. Throws WorkError.
PeerTimes tryOnnxRuntime(const std::string& setting, const std::function<void()>& watcher = [] {});
/// Its version and its place, or else why there is none.
std::string peerStateText(const PeerTimes& peer);

/// Writes all that a maintainer needs to know of a fault, without the user's name or home folder. `seen` holds what
/// else the user has met, by title. Throws InputError, also for a file that is no earlier report.
void saveDiagnostics(const Diagnosis& diagnosis, const std::filesystem::path& file, const NamedTexts& seen = {});

} // namespace tw
