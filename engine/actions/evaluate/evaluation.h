#pragma once

#include "engine/results/evaluation.h"
#include "engine/workloads/model/model_choice.h"

#include <cstdint>
#include <string>
#include <vector>

// Runs a study's whole model with the baselines, with the tuned configs and in ONNX Runtime.
namespace tw {

struct EvaluationRequest {
    ModelChoice choice;
    /// .npy or .pb files in the model's order, or each as NAME=FILE. Inputs without one get made-up values.
    /// Open sizes are those of the choice, or else of these files, or else from the middle of their ranges.
    std::vector<std::string> inputs;
    /// Likewise for the outputs that are expected.
    std::vector<std::string> expected;
    /// About how long to measure.
    double seconds = 3;
    /// The largest error that counts as agreement. By default it allows for rounding, and for a mix's lower precisions.
    std::optional<double> tolerance;
    /// Told each stage as it starts, such as "Compiling the tuned model", on the calling thread.
    std::function<void(const std::string&)> onStage = [](const std::string&) {};
    /// A key of the settings file's devices. Its winners are preferred.
    std::string device = RunConditions().device;
    /// Empty for the user's own.
    std::filesystem::path settingsFile;
};

/// Compiles and measures in worker processes, and waits its turn among this machine's tuners. It adds the result to the
/// study, if there is one. It blocks for some seconds, needs no event loop, and any thread may call it. Throws
/// InputError, as for a study without a model or a model with nodes that cannot be compiled (one line for each
/// operator), or WorkError.
Evaluation evaluateModel(const EvaluationRequest& request);

} // namespace tw
