#pragma once

#include "engine/study/study.h"
#include "engine/workloads/source/kernel_file.h"

#include <map>

namespace tw {

/// Which results of a study's own kernels no longer hold, and why. Results of built-in operators are never stale.
/// Current are those that agree with the kernel's files as they are now, and with its latest run on their device.
class Staleness {
public:
    /// Reads the kernel files and their sources, so a window makes it on another thread. It runs nothing.
    /// Files that are gone are taken to be as they were.
    explicit Staleness(const Study& study);

    /// Such as "the source changed"; empty for a current result.
    std::string reasonFor(const Trial& trial) const;

    /// The same without regard to the thread count, for a user who has named one.
    std::string reasonAtItsThreads(const Trial& trial) const;

    /// The conditions of these runs, in the order in which their results are shown and exported. That is
    /// latestFirst(), except that a kernel's stale results come last once its files are back as in an earlier run.
    std::vector<RunConditions> preferred(const std::vector<Run>& runs) const;

private:
    struct Verdict {
        std::string task;
        std::vector<std::string> changes;
        /// Empty if it has not changed.
        std::string threads;
        /// The present one, if the kernel file could be read.
        std::shared_ptr<const Space> space;
    };

    /// By run.
    std::map<std::int64_t, Verdict> verdicts_;
};

/// Staleness::preferred() of all the study's runs.
std::vector<RunConditions> preferredConditions(const Study& study);

/// Why results under the earlier conditions of an own kernel do not hold under the later; empty if they do.
std::string staleReason(const RunConditions& earlier, const RunConditions& later);

/// The generator of a new run. Results so far carry on if only values were added to the space.
std::string kernelGenerator(const Study& study, const KernelFile& kernel, const std::string& compiler);

} // namespace tw
