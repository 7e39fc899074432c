#pragma once

#include "engine/compiler/program/program.h"
#include "engine/study/records.h"
#include "engine/trial/messages/model_messages.h"
#include "engine/workloads/library.h"
#include "engine/workloads/model/model_choice.h"

#include <string>
#include <vector>

namespace tw {

/// One of a model's tasks, and the config that it runs with.
struct TunedTask {
    Task task;
    ModelKernel baseline, tuned;
    /// Nothing if the study has no config for it.
    std::optional<Pick> best;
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

    /// All but the name and the files.
    BuildModel buildWith(ModelKernel TunedTask::* kernel) const;
    const TunedTask& taskOf(const Operator& op) const;
};

/// Winners come from the given device where the study has several, and otherwise from the latest run's.
/// Throws InputError.
TunedModel readTunedModel(const ModelChoice& choice, const std::string& device = {});

/// What made-up inputs of integers or truth values hold: 1 in a mask, and otherwise 0, which is in every table.
inline int usualIntegerOf(const std::string& input) {
    return input.find("mask") != std::string::npos ? 1 : 0;
}

/// The whole model as a library, with a weights file and examples. Throws InputError.
Library modelLibrary(const ModelChoice& choice, const std::string& name);

} // namespace tw
