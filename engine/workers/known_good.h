#pragma once

#include "engine/base/message.h"
#include "engine/base/platform/work_folder.h"
#include "engine/workers/errands.h"

namespace tw {

// A kernel that is known to be good finds the broken stage, before a search blames its candidates for it.

/// Not the user's limits, which may be too tight for anything and are for candidates.
inline constexpr double knownGoodPatienceSeconds = 60;

BuildModule knownGoodBuild(const Target& target, int threads, const std::filesystem::path& module);
MeasureRequest knownGoodRun(const BuildModule& build, const BuildReply& built);

/// A place for one module, in a temporary folder that lasts as long as this object.
class ScratchModule {
public:
    explicit ScratchModule(const Target& target)
        : path_(folder_.path() / concat("module", sharedLibrarySuffix(target.os))) {}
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
    Message message;
    /// What its worker printed, if it is broken.
    std::string log;

    /// Such as "linker_broken".
    std::string errorCode() const { return stage + "_broken"; }
};

/// The reports end with the first broken stage.
std::vector<StageReport> tryKnownGoodKernel(Errands& errands, const BuildModule& build);

} // namespace tw
