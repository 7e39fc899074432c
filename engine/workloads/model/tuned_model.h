#pragma once

#include "engine/compiler/program/program.h"
#include "engine/results/mixes.h"
#include "engine/study/records.h"
#include "engine/trial/messages/model_messages.h"
#include "engine/workloads/library.h"
#include "engine/workloads/model/model_choice.h"

#include <string>
#include <vector>

namespace tw {

class Study;

/// One of a model's tasks, and the config that it runs with.
struct TunedTask {
    Task task;
    ModelKernel baseline, tuned;
    /// Nothing if the study has no config for it.
    std::optional<Pick> best;
    /// Whether that stands in for a winner that calls BLAS.
    bool lostBlas = false;
};

/// One of a search's mixes.
struct UsedMix {
    MixResults results;
    std::size_t position = 0;

    const Mix& mix() const { return results.search.mixes[position]; }
};

/// A model that can be compiled, with a study's winners.
struct TunedModel {
    std::filesystem::path file;
    ModelOptions sizes;
    network::Program program;
    Target target;
    int threads = 1;
    std::vector<TunedTask> tasks;
    std::vector<Message> notices;
    PrecisionChoice precisions;
    /// Where those come from a study.
    std::optional<UsedMix> mix;

    /// Makes the program, and the tasks with their baselines, from the file as it was loaded. Throws InputError.
    void lower(const graph::Model& graph, bool winograd);
    /// All but the name and the files.
    BuildModel buildWith(ModelKernel TunedTask::* kernel) const;
    const TunedTask& taskOf(const Operator& op) const;
};

/// Winners come from the given device where the study has several, and otherwise from the latest run's.
/// Throws InputError.
TunedModel readTunedModel(const ModelChoice& choice, const std::string& device = {});

/// Those of the study's latest run with an error budget. Throws InputError if it has none.
MixResults latestMixResults(const Study& study);

/// What made-up inputs of integers or truth values hold: 1 in a mask, and otherwise 0, which is in every table.
inline int usualIntegerOf(const std::string& input) {
    return input.find("mask") != std::string::npos ? 1 : 0;
}

/// The whole model as a library, with a weights file and examples. Any sets take the place of the choice's target.
/// Throws InputError.
Library modelLibrary(const ModelChoice& choice, const std::string& name, const TargetSets& sets = {});

} // namespace tw
