#include "engine/actions/runs/run_changes.h"

#include "engine/base/text.h"
#include "engine/results/text_diff.h"
#include "engine/study/run_notes.h"
#include "engine/workloads/workload.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace tw {
namespace {

using TextsByName = std::map<std::string, std::string>;

TextsByName keptTextsOf(const RunWithWorkload& one) {
    return workloadNamed(one.workload.kind).textsOf(one.workload);
}

/// Of those that only one has, too.
std::vector<std::string> namesThatDiffer(const TextsByName& one, const TextsByName& other) {
    std::set<std::string> names;
    for (const TextsByName* texts : {&one, &other}) {
        for (const auto& [name, text] : *texts) {
            if (!one.contains(name) || !other.contains(name) || one.at(name) != other.at(name)) {
                names.insert(name);
            }
        }
    }
    return {names.begin(), names.end()};
}

/// The options, with the conditions in place of those that they settle.
TextsByName termsToCompare(const Run& run) {
    TextsByName terms;
    if (const auto settings = nlohmann::json::parse(run.settings, nullptr, false); settings.is_object()) {
        for (const auto& item : settings.items()) {
            terms[item.key()] = item.value().is_string() ? item.value().get<std::string>() : jsonText(item.value());
        }
    }
    terms["device"] = run.conditions.device;
    terms["CPU"] = run.conditions.cpu;
    terms["target"] = nameOf(run.conditions.target);
    terms["threads"] = concat(run.conditions.threads);
    terms["timing"] = run.conditions.timing;
    std::erase_if(terms, [](const auto& term) { return term.second.empty(); });
    return terms;
}

/// Without its folder, which is another on each machine.
std::string workloadTitle(const WorkloadRecord& workload) {
    return workload.source.substr(workload.source.find_last_of("/\\") + 1);
}

/// Empty if both ran the same code.
std::string codeChange(const RunWithWorkload& earlier, const RunWithWorkload& later) {
    if (workloadTitle(earlier.workload) != workloadTitle(later.workload)) {
        return concat("workload: ", workloadTitle(earlier.workload), " → ", workloadTitle(later.workload));
    }
    RunConditions then = later.run.conditions;
    then.generator = earlier.run.conditions.generator;
    std::string reason = workloadNamed(later.workload.kind).staleReason(then, later.run.conditions);
    if (reason.empty() && then != later.run.conditions) {
        reason = "the code changed";
    }
    if (earlier.run.workload == later.run.workload) {
        return reason;
    }
    const TextsByName before = keptTextsOf(earlier), after = keptTextsOf(later);
    const std::string edited = before.empty() || after.empty() ? "" : join(namesThatDiffer(before, after), ", ");
    if (!edited.empty()) {
        return reason.empty() ? "edited " + edited : concat(reason, " (", edited, ")");
    }
    const bool isOther =
        earlier.workload.hash != later.workload.hash || earlier.workload.tasks.tasks != later.workload.tasks.tasks;
    const bool hasFiles = !before.empty() && !after.empty();
    return reason.empty() && isOther && !hasFiles ? "the workload changed" : reason;
}

RunWithWorkload runWithWorkload(const Study& study, std::int64_t id) {
    const std::vector<Run> runs = study.runs();
    const auto found = std::ranges::find(runs, id, &Run::id);
    if (found == runs.end()) {
        refuseUnknownRun(id);
    }
    return {*found, study.workload(found->workload)};
}

std::string whyNoTexts(const RunWithWorkload& one) {
    if (one.run.conditions.imported()) {
        return concat("Run ", one.run.id, " was imported from another tuner, and has no source files.");
    }
    return std::ranges::all_of(one.workload.tasks.tasks, &Task::isOperator)
               ? concat("Run ", one.run.id, " tuned generated kernels, which have no source files.")
               : concat("The study has no copy of the files of run ", one.run.id,
                        ": older versions of Tunewright kept none.");
}

} // namespace

std::vector<std::string> changesBetween(const RunWithWorkload& earlier, const RunWithWorkload& later) {
    std::vector<std::string> changes{codeChange(earlier, later)};
    std::erase(changes, "");
    const TextsByName before = termsToCompare(earlier.run), after = termsToCompare(later.run);
    for (const std::string& name : namesThatDiffer(before, after)) {
        const auto valueIn = [&](const TextsByName& terms) {
            return terms.contains(name) ? terms.at(name) : "default";
        };
        changes.push_back(concat(name, ": ", valueIn(before), " → ", valueIn(after)));
    }
    return changes;
}

SourceDifference sourceDifference(const Study& study, std::int64_t from, std::int64_t to) {
    const RunWithWorkload earlier = runWithWorkload(study, from), later = runWithWorkload(study, to);
    const TextsByName before = keptTextsOf(earlier), after = keptTextsOf(later);
    if (before.empty() || after.empty()) {
        return {.summary = whyNoTexts(before.empty() ? earlier : later)};
    }
    SourceDifference difference{.known = true};
    std::string lone;
    for (const std::string& name : namesThatDiffer(before, after)) {
        const auto textIn = [&](const TextsByName& texts) { return texts.contains(name) ? texts.at(name) : ""; };
        if (const std::string hunks = diffHunks(textIn(before), textIn(after)); !hunks.empty()) {
            difference.files.push_back(name);
            difference.diff += concat("--- ", name, "\trun ", from, "\n+++ ", name, "\trun ", to, "\n", hunks);
        }
        if (!before.contains(name) || !after.contains(name)) {
            lone += concat(" Run ", before.contains(name) ? to : from, " did not use ", name,
                           ", or it was too large to keep.");
        }
    }
    difference.summary = concat("Runs ", from, " and ", to,
                                difference.files.empty() ? " have no difference in the files that the study kept"
                                                         : " differ in " + join(difference.files, ", "),
                                ".", lone);
    return difference;
}

} // namespace tw
