#include "engine/study/rows.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

std::int64_t idOfLongFact(const Database& database, const std::string& text) {
    const std::string hash = shortHash(text);
    const auto id = database.value<std::int64_t>("SELECT id FROM long_facts WHERE hash = ? AND text = ?", hash, text);
    return id ? *id : database.insert("INSERT INTO long_facts (hash, text) VALUES (?, ?)", hash, text);
}

} // namespace

RunConditions readConditions(Statement& row) {
    RunConditions conditions;
    std::string target;
    row.readInto(conditions.device, conditions.cpu, target, conditions.threads, conditions.generator, conditions.timing,
                 conditions.restrictions);
    conditions.target = conditions.imported() ? Target() : parseTarget(target);
    return conditions;
}

std::string targetColumnOf(const RunConditions& conditions) {
    return conditions.imported() ? "" : nameOf(conditions.target);
}

std::int64_t idOf(const Database& database, const RunConditions& conditions) {
    return database
        .value<std::int64_t>(
            concat("SELECT id FROM conditions c WHERE (", conditionColumns, ") = (?, ?, ?, ?, ?, ?, ?)"),
            conditions.device, conditions.cpu, targetColumnOf(conditions), conditions.threads, conditions.generator,
            conditions.timing, conditions.restrictions)
        .value_or(0);
}

std::string checksumColumnOf(const KernelObject& kernel) {
    return shortHash(concat(kernel.symbol, '\n', kernel.code));
}

std::vector<Pairing> pairingsOf(const Database& database, const std::string& task, std::int64_t conditions) {
    // After a merge, ids follow time only within a run.
    constexpr std::string_view sql = R"sql(
        SELECT run_id, last_trial_id, winner, samples FROM (
            SELECT id, run_id, last_trial_id, NULL AS winner, samples FROM pairings
            WHERE task_id = ?1 AND conditions_id = ?2
            UNION ALL
            SELECT v.id, v.run_id, last_trial_id, trial_id, v.samples FROM verdicts v
            CROSS JOIN trials t ON t.id = trial_id WHERE task_id = ?1 AND conditions_id = ?2) p
        JOIN runs r ON r.id = run_id ORDER BY started_at, run_id, last_trial_id, winner IS NOT NULL, p.id
    )sql";
    std::vector<Pairing> all;
    for (Statement rows = database.query(sql, task, conditions); rows.next();) {
        Pairing& pairing = all.emplace_back();
        rows.readInto(pairing.run, pairing.afterTrial, pairing.verdict);
        for (auto& [trial, seconds] : rows.read<std::map<std::string, std::vector<double>>>()) {
            pairing.entrants.push_back({integerFrom(trial).value_or(0), false, std::move(seconds)});
        }
        std::ranges::sort(pairing.entrants, {}, &Pairing::Entrant::trial);
    }
    return all;
}

TrialInserter::TrialInserter(const Database& database)
    : database_(database),
      trial_(database, "INSERT INTO trials (run_id, conditions_id, task_id, status, baseline, seconds, finished_at, "
                       "config, message, samples, phase, log, drift, timeout_seconds, retry_of, command, module) "
                       "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), nullif(?, ''))"),
      facts_(database, "INSERT OR REPLACE INTO trial_facts (trial_id, facts) VALUES (?, ?)") {}

std::int64_t TrialInserter::add(const TrialColumns& trial, const OutcomeFacts& facts) {
    std::optional<std::int64_t>& conditions = conditionsOfRuns_[trial.run];
    if (!conditions) {
        conditions = database_.value<std::int64_t>("SELECT conditions_id FROM runs WHERE id = ?", trial.run);
    }
    trial_.run(trial.run, conditions, trial.task, nameOf(trial.status), trial.baseline, trial.seconds, trial.finishedAt,
               trial.config, trial.message, trial.samples, trial.phase, trial.log, trial.drift, trial.timeoutSeconds,
               trial.retryOf, trial.command, trial.module);
    const std::int64_t id = database_.lastRow();
    setFacts(id, facts);
    return id;
}

void TrialInserter::setFacts(std::int64_t trial, const OutcomeFacts& facts) {
    constexpr std::size_t longestInPlace = 1024;
    if (facts.empty()) {
        return;
    }
    std::string json;
    for (const auto& [name, text] : facts) {
        json += json.empty() ? "[[" : ",[";
        appendQuoted(json, name);
        json += ',';
        if (text.size() > longestInPlace) {
            json += std::to_string(idOfLongFact(database_, text));
        } else {
            appendQuoted(json, text);
        }
        json += ']';
    }
    facts_.run(trial, json += ']');
}

OutcomeFacts readFacts(const Database& database, std::string_view stored) {
    OutcomeFacts facts;
    for (const nlohmann::json& pair : stored.empty() ? nlohmann::json() : fromColumn<nlohmann::json>(stored)) {
        if (!pair.is_array() || pair.size() != 2 || !pair[0].is_string()) {
            continue;
        }
        if (pair[1].is_string()) {
            facts.emplace_back(pair[0].get<std::string>(), pair[1].get<std::string>());
        } else if (pair[1].is_number_integer()) {
            const auto text =
                database.value<std::string>("SELECT text FROM long_facts WHERE id = ?", pair[1].get<std::int64_t>());
            facts.emplace_back(pair[0].get<std::string>(), text.value_or(""));
        }
    }
    return facts;
}

} // namespace tw
