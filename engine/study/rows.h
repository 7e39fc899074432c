#pragma once

#include "engine/study/database.h"
#include "engine/study/trial_scan.h"

// Rows that several parts of the study read or write.
namespace tw {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SkippedNode, node, op, reason)

/// Of the table `tasks t`.
inline constexpr std::string_view kindOfTask =
    "coalesce((SELECT kind FROM workloads CROSS JOIN workload_tasks ON workload_id = id WHERE task_id = t.id "
    "AND kind NOT IN ('model', 'import')), 'operator')";

/// Of the table `conditions c`, in the order that readConditions takes them.
inline constexpr std::string_view conditionColumns = "c.device, c.cpu, c.target, c.threads, c.generator, c.timing, "
                                                     "c.restrictions";

RunConditions readConditions(Statement& row);

/// Empty for an imported run, whose target is none of ours.
std::string targetColumnOf(const RunConditions& conditions);

/// Zero, which no row has, if no run had them.
std::int64_t idOf(const Database& database, const RunConditions& conditions);

std::string checksumColumnOf(const KernelObject& kernel);

/// A task's pairings and verdicts, in the order in which they were timed, whatever has become of their entrants since.
/// None of those is marked as the baseline.
std::vector<Pairing> pairingsOf(const Database& database, const std::string& task, std::int64_t conditions);

class TrialInserter {
public:
    explicit TrialInserter(const Database& database);

    /// Returns the new trial's id. Its conditions are those of its run.
    std::int64_t add(const TrialColumns& trial, const OutcomeFacts& facts);

    /// A long fact, such as a kernel's source, is stored once for all trials that have it.
    void setFacts(std::int64_t trial, const OutcomeFacts& facts);

private:
    const Database& database_;
    Statement trial_;
    Statement facts_;
    std::map<std::int64_t, std::optional<std::int64_t>> conditionsOfRuns_;
};

/// From the text of trial_facts.facts. What cannot be read is left out.
OutcomeFacts readFacts(const Database& database, std::string_view stored);

} // namespace tw
