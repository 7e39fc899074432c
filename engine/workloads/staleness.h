#pragma once

#include "engine/study/study.h"
#include "engine/workloads/workload.h"

namespace tw {

/// Which of a study's results no longer hold, and why, as the kinds of its tasks tell.
class Staleness {
public:
    /// It may read the user's files, so a window makes it on another thread. It runs nothing.
    explicit Staleness(const Study& study);

    /// Such as "the source changed"; empty for a current result.
    std::string reasonFor(const Trial& trial) const;

    /// The same without regard to the thread count, for a user who has named one.
    std::string reasonAtItsThreads(const Trial& trial) const;

    /// The conditions of these runs, in the order in which their results are shown and exported. That is
    /// latestFirst(), except that a task's stale results come last once its files are back as in an earlier run.
    std::vector<RunConditions> preferred(const std::vector<Run>& runs) const;

private:
    ChangesByRun changes_;
};

/// Staleness::preferred() of all the study's runs.
std::vector<RunConditions> preferredConditions(const Study& study);

} // namespace tw
