#include "engine/actions/evaluate/evaluation.h"

#include "engine/actions/evaluate/output_error.h"
#include "engine/actions/evaluate/tensor_files.h"
#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/compiler/program/estimate.h"
#include "engine/search/random.h"
#include "engine/trial/statistics.h"
#include "engine/workloads/model/model_workers.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// The interval lies between two of the sorted samples, which assumes nothing of their distribution.
Latency latencyOf(std::vector<double> samples) {
    std::ranges::sort(samples);
    const auto count = static_cast<double>(samples.size());
    const auto outside = static_cast<std::size_t>(std::max(0.0, (count - 1.96 * std::sqrt(count) - 1) / 2));
    return {medianOf(samples), (samples[samples.size() - 1 - outside] - samples[outside]) / 2};
}

/// Tasks are timed as they run in a model, so a large gap says that something else has changed.
void noticeGapToEstimate(Evaluation& result) {
    constexpr double largestRatio = 1.25;
    const double ratio = result.tuned.seconds / result.estimatedSeconds.value_or(result.tuned.seconds);
    if (ratio > largestRatio || ratio < 1 / largestRatio) {
        result.notices.emplace_back("The model took ", std::llround(100 * ratio),
                                    "% of its estimate. It may have been tuned on another machine, or under "
                                    "another load; the comparison with the baselines holds all the same.");
    }
}

void noticeUncheckedOutputs(Evaluation& result) {
    std::vector<std::string> names;
    for (const OutputCheck& output : result.outputs) {
        if (!output.error) {
            names.push_back(concat("'", output.name, "'"));
        }
    }
    if (!names.empty()) {
        const bool all = names.size() == result.outputs.size();
        result.notices.emplace_back("No expected values were given", all ? "" : " for " + join(names, ", "),
                                    ", so Tunewright's two builds were compared only with each other. To check "
                                    "the model, give an input and the outputs that its framework computes.");
    }
}

TunedModel modelForThisMachine(ModelChoice choice) {
    const Target host = hostTarget();
    TunedModel model = readTunedModel(choice, RunConditions().device);
    if (!canRun(host, {model.target.isa, host.os})) {
        throw InputError("wrong_machine",
                         concat("This machine cannot run code for ", nameOf(model.target),
                                ". Evaluate on one that can, or export the model and run its example there."));
    }
    if (model.target.os == host.os) {
        return model;
    }
    choice.target = {model.target.isa, host.os};
    return readTunedModel(choice, RunConditions().device);
}

std::vector<std::vector<float>> inputsFrom(const std::vector<std::string>& files,
                                           const std::vector<TensorInfo>& tensors) {
    std::vector<std::vector<float>> inputs;
    Random random(1);
    for (std::optional<std::vector<float>>& given : readTensorFiles(files, tensors, "input")) {
        if (!given) {
            given.emplace(tensors[inputs.size()].elements());
            std::ranges::generate(*given, [&] { return static_cast<float>(2 * random.fraction() - 1); });
        }
        inputs.push_back(std::move(*given));
    }
    return inputs;
}

void addTimes(const TunedModel& model, const ModelTimes& baseline, const ModelTimes& tuned, Evaluation& result) {
    result.rounds = static_cast<int>(tuned.seconds.size());
    result.baseline = latencyOf(baseline.seconds);
    result.tuned = latencyOf(tuned.seconds);
    const Comparison comparison = compareMedians(baseline.seconds, tuned.seconds);
    result.speedup = comparison.ratio;
    result.speedupError = comparison.error;
    result.tie = comparison.tie;
    result.estimatedSeconds = 0;
    for (const network::Step& step : model.program.steps) {
        const std::size_t index = result.layers.size();
        LayerTiming& layer = result.layers.emplace_back(LayerTiming{step.name, step.op});
        layer.baseline = latencyOf(baseline.stepSeconds.at(index));
        layer.tuned = latencyOf(tuned.stepSeconds.at(index));
        if (const auto* call = std::get_if<network::KernelCall>(&step.work)) {
            const TunedTask& task = model.taskOf(call->op);
            layer.task = task.task.id;
            layer.trial = task.best ? std::optional(task.best->trial.id) : std::nullopt;
            layer.estimatedSeconds = task.best ? task.best->trial.seconds : std::nullopt;
        } else {
            layer.estimatedSeconds = network::estimatedSeconds(step, model.threads);
        }
        result.estimatedSeconds = result.estimatedSeconds && layer.estimatedSeconds
                                      ? std::optional(*result.estimatedSeconds + *layer.estimatedSeconds)
                                      : std::nullopt;
    }
}

} // namespace

Evaluation evaluateModel(const EvaluationRequest& request) {
    request.onStage("Reading the model");
    const TunedModel model = modelForThisMachine(request.choice);
    requireRoomToTime(model);
    std::vector<std::vector<float>> inputs = inputsFrom(request.inputs, model.program.inputs);
    const auto expected = readTensorFiles(request.expected, model.program.outputs, "output");
    const auto [built, timed] = timeWhole(model, request.choice, std::move(inputs), request.seconds, request.onStage);
    const ModelTimes& baseline = timed.builds.at(0);
    const ModelTimes& tuned = timed.builds.at(1);

    Evaluation result{.model = model.file,
                      .cpu = cpuName(),
                      .target = model.target,
                      .threads = model.threads,
                      .weightBytes = built.weightBytes,
                      .scratchBytes = built.scratchBytes,
                      .notices = model.notices};
    result.notices.insert(result.notices.end(), timed.warnings.begin(), timed.warnings.end());
    addTimes(model, baseline, tuned, result);
    for (const TensorInfo& output : model.program.outputs) {
        const std::size_t index = result.outputs.size();
        OutputCheck& check = result.outputs.emplace_back(OutputCheck{output.name, output.shape});
        if (const auto& values = expected[index]) {
            check.error = errorBetween(tuned.outputs.at(index), *values, output.shape);
        }
        check.errorToBaseline = errorBetween(tuned.outputs.at(index), baseline.outputs.at(index), output.shape);
        if (std::max(check.error.value_or(0), check.errorToBaseline) > request.tolerance) {
            check.agrees = false;
        } else if (check.error) {
            check.agrees = true;
        }
    }
    noticeUncheckedOutputs(result);
    if (!request.expected.empty() && request.inputs.size() < model.program.inputs.size()) {
        result.notices.emplace_back("An input without a file had random values, so the expected outputs may not "
                                    "be for them. Give each input its file.");
    }
    noticeGapToEstimate(result);
    return result;
}

} // namespace tw
