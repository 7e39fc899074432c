#include "engine/workloads/operator/winners.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/picks.h"
#include "engine/workloads/staleness.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

std::vector<Task> chosenTasks(const Study& study, const std::vector<std::string>& ids) {
    std::vector<Task> tasks = study.tasks();
    std::erase_if(tasks, [&ids](const Task& task) {
        return !task.isOperator() || (!ids.empty() && std::ranges::count(ids, task.id) == 0);
    });
    for (const Run& run : study.runs()) {
        if (run.conditions.imported()) {
            const std::vector<Task> imported = study.workload(run.workload).tasks.tasks;
            std::erase_if(tasks,
                          [&](const Task& task) { return std::ranges::count(imported, task.id, &Task::id) > 0; });
        }
    }
    return tasks;
}

[[noreturn]] void refuseEmpty(const Study& study, const LibraryRequest& request) {
    const std::optional<Run> latest = latestRun(study.runs());
    if (latest && latest->conditions.imported()) {
        throw InputError("nothing_to_export",
                         {"The results in '", study.path(), "' are imported, and have no code to export; use ",
                          Remedy{Remedy::OptionValue, {"format", "t4"}}, ", autotvm, json or csv."});
    }
    std::set<std::string> counts;
    for (const Best& best : study.bests()) {
        counts.insert(concat(best.conditions.threads));
    }
    if (request.threads && !counts.empty() && !counts.contains(concat(*request.threads))) {
        throw InputError("nothing_to_export", {"The study has no results for ", threadsOption(*request.threads),
                                               ", only for ", join({counts.begin(), counts.end()}, " and "), "."});
    }
    if (!request.devices.empty()) {
        throw InputError("nothing_to_export",
                         {"The study has no correct trial on '", join(request.devices, "' or '"), "'",
                          request.threads ? Message(" with ", threadsOption(*request.threads)) : Message(),
                          ". Tune there first."});
    }
    if (latest && !latest->conditions.allowsWinograd()) {
        throw InputError("nothing_to_export", {"The study's latest run forbids Winograd, and has no correct trial yet. "
                                               "Resume it with a budget, such as ",
                                               Remedy{Remedy::OptionValue, {"time", "30s"}}, "."});
    }
    throw InputError("nothing_to_export", concat(study.path(), " has no correct trial to export. Tune it first."));
}

/// The given target, or a wider one of the same family if a winner needs that.
Target commonTarget(const std::vector<Pick>& bests, Target target) {
    for (const Best& best : bests) {
        if (canRun(best.conditions.target, target)) {
            target = best.conditions.target;
        }
    }
    return target;
}

void applyBlasRule(const Study& study, const LibraryRequest& request, Winners& winners, std::vector<Message>& notices) {
    std::vector<std::string> replaced;
    for (Pick& best : winners.bests) {
        if (!winners.target.isa.includes(best.conditions.target.isa) ||
            (request.target && winners.target.isa != best.conditions.target.isa)) {
            continue; // It gets the baseline anyway.
        }
        std::optional<Pick> allowed =
            withinBlasRule(study, best, winners.target.os, request.allowsBlas, request.chosen);
        if (!allowed) {
            throw InputError("blas_conflict", concat("Every correct trial of ", best.task.id,
                                                     " calls BLAS, which this export may not. Tune it some more."));
        }
        if (allowed->trial.id != best.trial.id) {
            replaced.push_back(best.task.id);
        }
        best = std::move(*allowed);
    }
    noticeTasks(notices, withoutBlasNotice, replaced, winners.bests.size());
}

} // namespace

Winners chooseWinners(const Study& study, const LibraryRequest& request, std::vector<Message>& notices) {
    const std::vector<RunConditions> preferred =
        nearestTo({request.threads, request.target}, onDevices(request.devices, preferredConditions(study)));
    Winners winners;
    std::vector<std::string> leftOut;
    const std::vector<Task> tasks = chosenTasks(study, request.tasks);
    auto leading = preferred.end();
    for (const Task& task : tasks) {
        if (const std::optional<Pick> best = pickOf(study, task, preferred, request.chosen)) {
            leading = std::min(leading, std::ranges::find(preferred, best->conditions));
            winners.bests.push_back(*best);
        } else {
            leftOut.push_back(task.id);
        }
    }
    if (winners.bests.empty()) {
        refuseEmpty(study, request);
    }
    // A chosen trial may be of another device than those that were named.
    const RunConditions leader = leading == preferred.end() ? winners.bests.front().conditions : *leading;
    winners.target = request.target.value_or(commonTarget(winners.bests, leader.target));
    winners.winograd = (preferred.empty() ? leader : preferred.front()).allowsWinograd();
    winners.severalTasks = tasks.size() > 1;
    applyBlasRule(study, request, winners, notices);

    // A library with several sets says this of each.
    const bool isAlone = request.sets.empty();
    if (isAlone && std::ranges::any_of(preferred, [&](const RunConditions& c) { return c.device != leader.device; })) {
        notices.emplace_back("The study has runs on several devices. This library has the winners of '", leader.device,
                             "' where a task has one.");
    }
    if (!leftOut.empty()) {
        notices.emplace_back("Left out, for want of a correct trial",
                             request.threads ? " with this thread count: " : ": ", join(leftOut, ", "), ".");
    }
    if (isAlone && !request.threads &&
        std::ranges::any_of(preferred, [&](const RunConditions& c) { return c.threads != leader.threads; })) {
        notices.emplace_back("The study has runs with several thread counts. This library has the winners for ",
                             threadsOption(leader.threads),
                             " where a task has one; its header gives each kernel's count.");
    }
    return winners;
}

} // namespace tw
