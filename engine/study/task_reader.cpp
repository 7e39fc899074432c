#include "engine/study/task_reader.h"

#include "engine/base/text.h"
#include "engine/study/trial_rows.h"

#include <algorithm>
#include <set>

namespace tw::analysis {

TaskReader::TaskReader(std::filesystem::path study, const Task& task)
    : file_(std::move(study)), task_(task), collector_(task) {}

TrialSet TaskReader::read(const TrialPredicate& wanted, const std::vector<RunConditions>& leadsUnder) {
    const std::scoped_lock lock(mutex_);
    // Opened for this call alone, so that a view that rests holds no file.
    const Study study(file_);
    std::vector<TrialCollector::Cell> cells;
    scanTrials(study, lastTrial_, [&](const ScannedTrial& trial) {
        if (trial.task == task_.id) {
            cellsOf(trial.config, cells);
            const double seconds = trial.status == Status::Ok ? trial.seconds.value_or(0) : 0;
            collector_.add({trial.id, trial.run, seconds, trial.finishedAt, trial.baseline}, cells);
        }
        lastTrial_ = trial.id;
        return true;
    });
    TrialSet set = collector_.select(wanted);
    for (const RunConditions& conditions : leadsUnder) {
        const std::vector<Lead> leads = study.standing(task_, conditions).history();
        set.leads.insert(set.leads.end(), leads.begin(), leads.end());
    }
    return set;
}

void TaskReader::cellsOf(std::string_view config, std::vector<TrialCollector::Cell>& cells) {
    splitConfig(config, members_);
    cells.clear();
    for (const std::string_view member : members_) {
        if (const auto known = cells_.find(member); known != cells_.end()) {
            cells.push_back(known->second);
            continue;
        }
        for (const auto& [knob, value] : configOf(concat('{', member, '}'))) {
            cells.push_back(cells_[std::string(member)] = collector_.cellOf(knob, value));
        }
    }
}

void forEachTrial(const Study& study, TrialFilter filter, const std::function<void(const Trial&)>& visit) {
    filter.limit = 5000;
    for (std::vector<Trial> page = study.trials(filter); !page.empty(); page = study.trials(filter)) {
        std::ranges::for_each(page, visit);
        filter.afterId = page.back().id;
    }
}

TrialPredicate under(const RunConditions& conditions, const std::vector<Run>& runs) {
    std::set<std::int64_t> ids;
    for (const Run& run : runs) {
        if (run.conditions == conditions) {
            ids.insert(run.id);
        }
    }
    return [ids = std::move(ids)](const TrialFacts& trial) { return ids.contains(trial.run); };
}

} // namespace tw::analysis
