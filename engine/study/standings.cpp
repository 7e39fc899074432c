// The members of Study that gather the evidence for a Standing. None of them judges it.
#include "engine/study/rows.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tw {
namespace {

bool isTime(double seconds) {
    return seconds > 0 && std::isfinite(seconds);
}

/// What a study knows of one task under one set of conditions.
class Evidence {
public:
    Evidence(const Database& database, const Task& task, const RunConditions& conditions)
        : database_(database), task_(task), conditions_(conditions), conditionsId_(idOf(database, conditions)),
          trialRow_(database, "SELECT run_id, (SELECT started_at FROM runs WHERE id = run_id), baseline, config "
                              "FROM trials WHERE id = ? AND task_id = ? AND conditions_id = ? AND status = 'ok'") {}

    Standing standing() {
        const std::vector<Pairing> all = pairings();
        Standing standing(baseline());
        for (const Timed& timed : recordsBefore(all.empty() ? nullptr : &all.front())) {
            standing.addUnpaired(timed, entrant(timed.trial)->run, entrant(timed.trial)->baseline);
        }
        for (const Pairing& pairing : all) {
            standing.add(pairing);
        }
        return standing;
    }

private:
    struct Entrant {
        std::int64_t run = 0;
        double runStart = 0;
        bool baseline = false;
    };

    /// Nothing for a trial that has failed since, or that may not win.
    const std::optional<Entrant>& entrant(std::int64_t trial) {
        const auto [known, isNew] = entrants_.try_emplace(trial);
        if (isNew && trialRow_.run(trial, task_.id, conditionsId_)) {
            const Entrant found{trialRow_.read<std::int64_t>(), trialRow_.read<double>(), trialRow_.read<bool>()};
            known->second = mayWin(trialRow_.read<Config>(), task_, conditions_) ? std::optional(found) : std::nullopt;
        }
        return known->second;
    }

    std::optional<Timed> baseline() const {
        Statement row = database_.query("SELECT id, seconds FROM trials INDEXED BY baselines WHERE task_id = ? AND "
                                        "conditions_id = ? AND baseline AND seconds > 0 ORDER BY seconds LIMIT 1",
                                        task_.id, conditionsId_);
        return row.next() ? std::optional(Timed{row.read<std::int64_t>(), row.read<double>()}) : std::nullopt;
    }

    /// The trials that were faster than all before them, oldest first. In this order the index alone answers.
    std::vector<Timed> recordsBefore(const Pairing* first) {
        const std::int64_t last = first != nullptr ? first->afterTrial : std::numeric_limits<std::int64_t>::max();
        // After a merge, a lower id may be of a later run.
        const double latestStart =
            first != nullptr
                ? database_.value<double>("SELECT started_at FROM runs WHERE id = ?", first->run).value_or(0)
                : HUGE_VAL;
        Statement rows = database_.query("SELECT id, seconds FROM trials WHERE task_id = ? AND conditions_id = ? AND "
                                         "seconds > 0 AND +id <= ? ORDER BY seconds, id",
                                         task_.id, conditionsId_, last);
        std::vector<Timed> records;
        while (rows.next()) {
            const Timed timed{rows.read<std::int64_t>(), rows.read<double>()};
            if ((records.empty() || timed.trial < records.back().trial) && isTime(timed.seconds) &&
                entrant(timed.trial) && entrant(timed.trial)->runStart <= latestStart) {
                records.push_back(timed);
            }
        }
        std::ranges::reverse(records);
        return records;
    }

    std::vector<Pairing> pairings() {
        std::vector<Pairing> all = pairingsOf(database_, task_.id, conditionsId_);
        for (Pairing& pairing : all) {
            std::erase_if(pairing.entrants, [&](const Pairing::Entrant& one) {
                return !entrant(one.trial) || one.seconds.empty() || !std::ranges::all_of(one.seconds, isTime);
            });
            for (Pairing::Entrant& one : pairing.entrants) {
                one.baseline = entrant(one.trial)->baseline;
            }
        }
        std::erase_if(all, [](const Pairing& pairing) { return pairing.entrants.empty(); });
        return all;
    }

    const Database& database_;
    const Task& task_;
    const RunConditions& conditions_;
    std::int64_t conditionsId_;
    Statement trialRow_;
    std::map<std::int64_t, std::optional<Entrant>> entrants_;
};

} // namespace

Standing Study::standing(const Task& task, const RunConditions& conditions) const {
    const Transaction snapshot(*database_, Transaction::Kind::Read);
    return Evidence(*database_, task, conditions).standing();
}

std::optional<Best> Study::best(const Task& task, const RunConditions& conditions) const {
    const Transaction snapshot(*database_, Transaction::Kind::Read);
    Best best{task, conditions, {}, standing(task, conditions)};
    if (best.standing.lead() == nullptr) {
        return std::nullopt;
    }
    best.trial = trial(best.lead().trial).value();
    best.trial.seconds = best.lead().seconds;
    if (!best.standing.samples().empty()) {
        best.trial.samples = best.standing.samples();
    }
    return best;
}

std::optional<Best> Study::best(const Task& task, const std::vector<RunConditions>& preferred) const {
    for (const RunConditions& conditions : preferred) {
        if (auto found = best(task, conditions); found && mayWin(found->trial.config, task, preferred.front())) {
            return found;
        }
    }
    return std::nullopt;
}

std::vector<Best> Study::bests(std::vector<RunConditions> preferred) const {
    const Transaction snapshot(*database_, Transaction::Kind::Read);
    if (preferred.empty()) {
        preferred = conditionsOf(latestFirst(runs()));
    }
    std::map<std::pair<std::string, int>, std::vector<RunConditions>> places;
    for (const RunConditions& conditions : preferred) {
        places[{conditions.device, conditions.threads}].push_back(conditions);
    }
    std::vector<Best> bests;
    for (const Task& task : tasks()) {
        for (const auto& place : places) {
            if (std::optional<Best> winner = best(task, place.second)) {
                bests.push_back(std::move(*winner));
            }
        }
    }
    return bests;
}

bool Study::isSettled(const Best& best) const {
    const Lead& lead = best.lead();
    return lead.verified &&
           !database_->value<int>("SELECT 1 FROM trials t JOIN runs r ON r.id = run_id WHERE task_id = ? AND "
                                  "t.conditions_id = ? AND seconds > 0 AND "
                                  "(t.id > ? OR started_at > (SELECT started_at FROM runs WHERE id = ?))",
                                  best.task.id, idOf(*database_, best.conditions), lead.afterTrial, lead.run);
}

} // namespace tw
