#include "engine/workloads/picks.h"

#include "engine/base/error.h"
#include "engine/trial/blas.h"
#include "engine/workloads/staleness.h"

#include <algorithm>

namespace tw {

std::string staleForExport(const Staleness& staleness, const Trial& trial, const LibraryRequest& request) {
    return request.threads ? staleness.reasonAtItsThreads(trial) : staleness.reasonFor(trial);
}

std::vector<RunConditions> onDevices(const std::vector<std::string>& devices, std::vector<RunConditions> conditions) {
    std::erase_if(conditions, [&](const RunConditions& one) {
        return !devices.empty() && std::ranges::count(devices, one.device) == 0;
    });
    return conditions;
}

std::vector<Pick> picksTunedFor(const Target& set, std::vector<Pick> picks) {
    std::erase_if(picks, [&](const Pick& pick) { return pick.conditions.target.isa != set.isa; });
    return picks;
}

Pick pickOfTrial(const Study& study, const Task& task, const RunConditions& conditions, const Trial& trial) {
    if (!trial.outcome.ok() || !trial.seconds) {
        throw InputError("failed_trial", {"Trial ", trial.id, " failed (", nameOf(trial.outcome.status),
                                          "), so its config is not exported. Choose one that passed; ",
                                          Remedy{Remedy::Listing, {"trials"}}, " has them."});
    }
    const std::optional<Best> best = study.best(task, conditions);
    if (best && best->trial.id == trial.id) {
        return {*best};
    }
    Standing alone(best ? best->lead().baseline : std::nullopt);
    alone.addUnpaired({trial.id, *trial.seconds}, trial.run, trial.baseline);
    return {Best{task, conditions, trial, alone}, false};
}

void chooseTrials(const Study& study, std::vector<Pick> picks, LibraryRequest& request) {
    if (picks.empty()) {
        return;
    }
    const Staleness staleness(study);
    request.threads = request.threads.value_or(picks.front().conditions.threads);
    for (const Pick& pick : picks) {
        const Trial& trial = pick.trial;
        if (!mayWin(trial.config, pick.task, pick.conditions)) {
            throw InputError("unfit_trial", concat("Trial ", trial.id,
                                                   " has an algorithm that is not accurate for every input, so it is "
                                                   "not exported. Choose another."));
        }
        if (pick.conditions.threads != *request.threads) {
            throw InputError("bad_option", {"Trial ", trial.id, " was tuned for ",
                                            threadsOption(pick.conditions.threads), ", but the export is for ",
                                            threadsOption(*request.threads), "; choose trials of one thread count."});
        }
        if (const auto rival = std::ranges::find(picks, pick.task, &Pick::task); rival->trial.id != trial.id) {
            throw InputError("bad_option", concat("Trials ", rival->trial.id, " and ", trial.id, " are both of ",
                                                  trial.task, "; choose one for each task."));
        }
        if (const std::string reason = staleForExport(staleness, trial, request); !reason.empty()) {
            throw InputError("stale_results", {"Trial ", trial.id, " is stale: ", reason, ". ",
                                               Remedy{Remedy::UpdateResults}, ", then choose among the new trials."});
        }
    }
    request.chosen = std::move(picks);
}

std::optional<Pick> pickOf(const Study& study, const Task& task, const std::vector<RunConditions>& preferred,
                           const std::vector<Pick>& chosen) {
    if (const auto found = std::ranges::find(chosen, task.id, [](const Pick& one) { return one.task.id; });
        found != chosen.end()) {
        return *found;
    }
    std::optional<Best> best = study.best(task, preferred);
    return best ? std::optional(Pick{std::move(*best)}) : std::nullopt;
}

std::string blasAfter(const RunConditions& tuned, Os os) {
    return blasOn(os, tuned.target.os == os ? tuned.blas() : "");
}

std::optional<Pick> withinBlasRule(const Study& study, Pick pick, Os os, bool allowsBlas,
                                   const std::vector<Pick>& chosen) {
    if (!callsBlas(pick.trial.config) || (allowsBlas && !blasAfter(pick.conditions, os).empty())) {
        return pick;
    }
    if (std::ranges::count(chosen, pick.task, &Pick::task) > 0) {
        throw InputError("blas_conflict", concat("Trial ", pick.trial.id, " calls BLAS, ",
                                                 allowsBlas ? concat("and no library of it is known for ", nameOf(os))
                                                            : "which this export forbids",
                                                 "; choose another."));
    }
    std::vector<TrialRecord> others = study.history(pick.task.id, pick.conditions);
    std::erase_if(others, [&](const TrialRecord& other) {
        const Trial& trial = other.trial;
        return !trial.outcome.ok() || !trial.seconds || callsBlas(trial.config) ||
               !mayWin(trial.config, pick.task, pick.conditions);
    });
    if (others.empty()) {
        return std::nullopt;
    }
    return pickOfTrial(study, pick.task, pick.conditions,
                       std::ranges::min_element(others, {}, &TrialRecord::steadySeconds)->trial);
}

void requireChosenIn(const Library& library, const std::vector<Pick>& chosen) {
    for (const Pick& pick : chosen) {
        if (std::ranges::count(library.kernels, pick.task.id, &ExportedKernel::task) == 0) {
            throw InputError("bad_option", concat("Trial ", pick.trial.id, " is of ", pick.task.id,
                                                  ", which is no part of this export; choose another."));
        }
        if (std::ranges::count(library.kernels, std::optional(pick.trial.id), &ExportedKernel::trial) == 0) {
            throw InputError("target_conflict",
                             concat("Trial ", pick.trial.id, " was tuned for ", nameOf(pick.conditions.target),
                                    ", and its config does not suit ", library.targetName(),
                                    "; export it for the target that it was timed on."));
        }
    }
}

} // namespace tw
