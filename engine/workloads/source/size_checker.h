#pragma once

#include "engine/base/platform/work_folder.h"
#include "engine/workers/errands.h"
#include "engine/workloads/library.h"
#include "engine/workloads/source/reach.h"

namespace tw {

/// The builds and checks of an export with several sizes, with the tools and on the device of a run.
class SizeChecker {
public:
    /// `baseline` is that config's module. Throws Error if the tools or the device cannot be had.
    SizeChecker(const KernelFile& kernel, const Run& run, const std::string& baseline, double slowestSeconds,
                const LibraryRequest& request);

    /// Checks this module.
    Probe probeFor(const std::string& module, bool isBaseline);

    /// The sizes at which the baseline or the reference did not work.
    const std::vector<std::string>& unsoundSizes() const { return unsound_; }

    bool hasOwnBuildFunction() const;
    /// Builds C with the baseline's compiler and macros, and gives the module.
    std::string buildGlue(const std::string& source, const std::vector<std::string>& exports);

private:
    std::filesystem::path newModule();
    std::filesystem::path written(const std::string& module);
    BuildReply build(const SourceBuild& sources, const std::string& what);
    Outcome check(const std::filesystem::path& module, const KernelFile& kernel);

    const KernelFile& kernel_;
    RunConditions conditions_;
    double timeoutSeconds_;
    WorkFolder folder_;
    int modules_ = 0;
    std::shared_ptr<Bench> bench_;
    Errands errands_;
    std::filesystem::path baseline_;
    std::filesystem::path reference_;
    std::vector<std::string> unsound_;
};

} // namespace tw
