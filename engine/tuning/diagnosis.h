#pragma once

#include "engine/base/platform/work_folder.h"
#include "engine/workers/bench.h"

// Finding the broken stage before a search blames its candidates for it.
namespace tw {

/// A place for one module, in a temporary folder that lasts as long as this object.
class ScratchModule {
public:
    /// Throws WorkError if the folder cannot be made.
    explicit ScratchModule(const Target& target);
    const std::filesystem::path& path() const { return path_; }

private:
    WorkFolder folder_;
    std::filesystem::path path_;
};

struct StageReport {
    /// "runner", "builder", "linker", "loader" or "check".
    std::string stage;
    bool ok = true;
    /// For a broken stage, the cause and the remedy.
    std::string message;

    /// Such as "linker_broken".
    std::string errorCode() const { return stage + "_broken"; }
};

/// Builds a kernel that is known to be good as `module`, and runs it. The reports end with the first broken stage.
std::vector<StageReport> tryKnownGoodKernel(Bench& bench, const Target& target, int threads,
                                            const std::filesystem::path& module);

struct Diagnosis {
    /// Nothing if the runner is broken.
    std::optional<DeviceInfo> device;
    std::vector<StageReport> stages;
    /// How much longer a module takes to load when it is new. Nothing if a stage is broken.
    std::optional<double> firstLoadSeconds;
    /// What makes timings here slow or untrue.
    std::vector<std::string> warnings;
};

/// Nothing for an empty name.
std::optional<std::string> emulationWarning(std::string_view emulator);

/// Tries every stage on this machine, in a temporary folder. It waits, so a window calls it on another thread.
Diagnosis diagnose(Bench& bench);

/// The target that the option names, or the device's own. Throws InputError if the device cannot run it.
Target targetFor(const DeviceInfo& device, const std::string& option, const std::string& key = "local");

} // namespace tw
