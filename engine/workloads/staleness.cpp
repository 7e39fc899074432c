#include "engine/workloads/staleness.h"

#include "engine/base/text.h"

#include <set>

namespace tw {

Staleness::Staleness(const Study& study) {
    const std::vector<std::string> kinds = transformed(study.tasks(), &Task::kind);
    for (const std::string& kind : std::set<std::string>(kinds.begin(), kinds.end())) {
        changes_.merge(workloadNamed(kind).changesSinceRuns(study));
    }
}

std::string Staleness::reasonAtItsThreads(const Trial& trial) const {
    const auto found = changes_.find(trial.run);
    if (found == changes_.end()) {
        return "";
    }
    return found->second.reason.empty() ? found->second.reasonFor(trial) : found->second.reason;
}

std::string Staleness::reasonFor(const Trial& trial) const {
    const auto found = changes_.find(trial.run);
    const std::string threads = found == changes_.end() ? "" : found->second.threads;
    const std::string reason = reasonAtItsThreads(trial);
    return concat(reason, reason.empty() || threads.empty() ? "" : "; ", threads);
}

std::vector<RunConditions> Staleness::preferred(const std::vector<Run>& runs) const {
    std::set<std::string> current;
    for (const auto& [run, changes] : changes_) {
        if (changes.reason.empty()) {
            current.insert(changes.task);
        }
    }
    std::vector<Run> ordered;
    std::vector<Run> superseded;
    for (const Run& run : latestFirst(runs)) {
        const auto found = changes_.find(run.id);
        const bool stale = found != changes_.end() && !found->second.reason.empty();
        (stale && current.contains(found->second.task) ? superseded : ordered).push_back(run);
    }
    ordered.insert(ordered.end(), superseded.begin(), superseded.end());
    return conditionsOf(ordered);
}

std::vector<RunConditions> preferredConditions(const Study& study) {
    return Staleness(study).preferred(study.runs());
}

} // namespace tw
