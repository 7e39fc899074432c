#pragma once

#include "engine/results/trial_set.h"
#include "engine/study/study.h"

#include <mutex>

namespace tw::analysis {

/// Follows one task of a study: each call reads only the trials that are new. Any thread may call it.
class TaskReader {
public:
    /// Opens nothing yet.
    TaskReader(std::filesystem::path study, const Task& task);

    const std::filesystem::path& file() const { return file_; }
    const Task& task() const { return task_; }

    /// The set's leads are those under the given conditions. Throws InputError if the study cannot be read.
    TrialSet read(const TrialPredicate& wanted = {}, const std::vector<RunConditions>& leadsUnder = {});

private:
    void cellsOf(std::string_view config, std::vector<TrialCollector::Cell>& cells);

    std::filesystem::path file_;
    Task task_;
    std::mutex mutex_;
    TrialCollector collector_;
    /// By the stored text of a knob with its value, which is then parsed only once.
    std::map<std::string, TrialCollector::Cell, std::less<>> cells_;
    std::vector<std::string_view> members_;
    std::int64_t lastTrial_ = 0;
};

/// Reads a page at a time, so that a million trials never lie in memory at once.
void forEachTrial(const Study& study, TrialFilter filter, const std::function<void(const Trial&)>& visit);

/// Accepts the trials of the runs that had these conditions, since no others can be compared.
TrialPredicate under(const RunConditions& conditions, const std::vector<Run>& runs);

} // namespace tw::analysis
