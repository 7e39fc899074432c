#pragma once

#include "engine/base/message.h"
#include "engine/workloads/model/model_choice.h"

#include <cstdint>
#include <string>
#include <vector>

// Runs a study's whole model on this machine, with the baselines and with the tuned configs.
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
};

struct Latency {
    /// The median of the rounds.
    double seconds = 0;
    /// Half the width of its 95% confidence interval, in seconds.
    double error = 0;
};

/// One step of the compiled model, timed in its place among the others.
struct LayerTiming {
    /// Its node's name in the model.
    std::string name;
    /// The operators whose work it does, such as "Conv+Relu".
    std::string op;
    /// Empty for a layer that is no task.
    std::string task;
    /// The trial whose config it has; nothing for an untuned task, or no task.
    std::optional<std::int64_t> trial;
    Latency baseline, tuned;
    /// Its share of the estimate: for a task, its time when it was tuned alone.
    std::optional<double> estimatedSeconds;
};

/// Errors are those of errorBetween (output_error.h). Integers are equal, or have the error 1.
struct OutputCheck {
    std::string name;
    std::vector<std::int64_t> shape;
    /// Of the tuned model against the expected output, where one was given.
    std::optional<double> error;
    /// Of the tuned model against the one with the baselines.
    double errorToBaseline = 0;
    /// False if either is over the tolerance. Without expected values it is never true: both builds may be wrong alike.
    std::optional<bool> agrees;

    bool differs() const { return agrees == false; }
};

struct Evaluation {
    std::filesystem::path model;
    std::string cpu;
    Target target;
    int threads = 1;
    /// The open sizes that it was run with.
    std::map<std::string, std::int64_t> sizes;
    int rounds = 0;
    Latency baseline, tuned;
    /// From the rounds, pair by pair, with half the width of its 95% confidence interval.
    double speedup = 1, speedupError = 0;
    /// The two cannot be told apart.
    bool tie = true;
    /// The estimate that tuning shows. Nothing while a task has no correct trial, and with open sizes.
    std::optional<double> estimatedSeconds;
    /// Of the tuned model.
    std::int64_t weightBytes = 0, scratchBytes = 0;
    /// In the order in which they run.
    std::vector<LayerTiming> layers;
    std::vector<OutputCheck> outputs;
    std::vector<Message> notices;
    double tolerance = 0;
    /// The number of the mix of precisions, if the study has any.
    std::optional<std::int64_t> mix;

    /// Such as "batch=1, length=16".
    std::string sizesText() const {
        return join(sizes, ", ", [](const auto& size) { return concat(size.first, '=', size.second); });
    }
};

/// Compiles and measures in worker processes, and waits its turn among this machine's tuners. It blocks for some
/// seconds, needs no event loop, and any thread may call it. Throws InputError, as for a study without a model or a
/// model with nodes that cannot be compiled (one line for each operator), or WorkError.
Evaluation evaluateModel(const EvaluationRequest& request);

} // namespace tw
