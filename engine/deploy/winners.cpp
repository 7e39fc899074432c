#include "engine/deploy/winners.h"

#include "engine/task/error.h"
#include "engine/task/text.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace tw {
namespace {

std::vector<Task> chosenTasks(const Study& study, const std::vector<std::string>& ids) {
    std::vector<Task> tasks = study.tasks();
    for (const std::string& id : ids) {
        if (std::ranges::count(tasks, id, &Task::id) == 0) {
            throw InputError("unknown_task", concat("The study has no task '", id, "'. `tasks` lists those it has."));
        }
    }
    std::erase_if(tasks, [&ids](const Task& task) { return !ids.empty() && std::ranges::count(ids, task.id) == 0; });
    for (const Run& run : study.runs()) {
        if (run.conditions.imported()) {
            const std::vector<Task> imported = study.workload(run.workload).tasks.tasks;
            std::erase_if(tasks,
                          [&](const Task& task) { return std::ranges::count(imported, task.id, &Task::id) > 0; });
        }
    }
    // Each of those is a library of its own.
    std::erase_if(tasks, [](const Task& task) { return isKernelSpec(task.spec); });
    return tasks;
}

/// The conditions of the study's own runs, each once, the latest first.
std::vector<RunConditions> latestConditions(const Study& study) {
    std::vector<RunConditions> all;
    for (std::vector<Run> runs = study.runs(); !runs.empty(); runs.pop_back()) {
        if (!runs.back().conditions.imported() && std::ranges::count(all, runs.back().conditions) == 0) {
            all.push_back(runs.back().conditions);
        }
    }
    return all;
}

[[noreturn]] void refuseEmpty(const Study& study, const LibraryExportOptions& options) {
    if (latestConditions(study).empty() && !study.runs().empty()) {
        throw InputError("nothing_to_export", concat("The results in '", study.path(),
                                                     "' are imported, and have no "
                                                     "code to export; use --format t4, autotvm, json or csv."));
    }
    std::set<std::string> counts;
    for (const Best& best : study.bests()) {
        counts.insert(concat(best.conditions.threads));
    }
    if (options.threads && !counts.empty() && !counts.contains(concat(*options.threads))) {
        throw InputError("nothing_to_export",
                         concat("The study has no results for --threads ", *options.threads, ", only for ",
                                join({counts.begin(), counts.end()}, " and "), "."));
    }
    throw InputError("nothing_to_export", concat(study.path(), " has no correct trial to export. Tune it first."));
}

/// The given target, or a wider one of the same family if a winner needs that.
Target commonTarget(const std::vector<Best>& bests, Target target) {
    for (const Best& best : bests) {
        if (canRun(best.conditions.target, target)) {
            target = best.conditions.target;
        }
    }
    return target;
}

} // namespace

Winners chooseWinners(const Study& study, const LibraryExportOptions& options, std::vector<std::string>& notices) {
    std::vector<RunConditions> preferred = latestConditions(study);
    std::erase_if(preferred, [&](const RunConditions& c) { return options.threads && c.threads != *options.threads; });
    if (preferred.empty()) {
        refuseEmpty(study, options);
    }
    const std::vector<RunConditions> byAge = preferred;
    const RunConditions& latest = byAge.front();
    std::ranges::sort(preferred, {}, [&](const RunConditions& c) {
        const Target wanted = options.target.value_or(c.target);
        return std::tuple(c.target.isa != wanted.isa, c.threads != latest.threads, c.target.os != wanted.os,
                          c.device != latest.device, std::ranges::find(byAge, c) - byAge.begin());
    });

    Winners winners;
    std::vector<std::string> leftOut;
    const std::vector<Task> tasks = chosenTasks(study, options.tasks);
    auto leading = preferred.end();
    for (const Task& task : tasks) {
        std::optional<Best> best;
        const auto found = std::ranges::find_if(preferred, [&](const RunConditions& conditions) {
            best = study.best(task, conditions);
            return best.has_value();
        });
        leading = std::min(leading, found);
        if (best) {
            winners.bests.push_back(*best);
        } else {
            leftOut.push_back(task.id);
        }
    }
    if (winners.bests.empty()) {
        refuseEmpty(study, options);
    }
    winners.target = options.target.value_or(commonTarget(winners.bests, leading->target));
    winners.threads = leading->threads;
    winners.severalTasks = tasks.size() > 1;

    if (std::ranges::any_of(preferred, [&](const RunConditions& c) { return c.device != leading->device; })) {
        notices.push_back(concat("The study has runs on several devices. This library has the winners of '",
                                 leading->device, "' where a task has one."));
    }
    if (!leftOut.empty()) {
        notices.push_back(concat("Left out, for want of a correct trial",
                                 options.threads ? " with this thread count: " : ": ", join(leftOut, ", "), "."));
    }
    if (!options.threads &&
        std::ranges::any_of(preferred, [&](const RunConditions& c) { return c.threads != winners.threads; })) {
        notices.push_back(concat("The study has runs with several thread counts. This library has the winners for "
                                 "--threads ",
                                 winners.threads, " where a task has one; its header gives each kernel's count."));
    }
    return winners;
}

} // namespace tw
