#include "engine/actions/evaluate/evaluation.h"

#include "engine/actions/evaluate/output_error.h"
#include "engine/actions/evaluate/tensor_files.h"
#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/compiler/program/estimate.h"
#include "engine/search/random.h"
#include "engine/trial/byte_products.h"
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
    choice.keepsRanges = true;
    TunedModel model = readTunedModel(choice, RunConditions().device);
    if (!canRun(withByteProducts(host), {model.target.isa, host.os})) {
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

graph::Integers sizesOfCall(const network::Program& program, const ModelOptions& chosen,
                            const std::vector<std::optional<TensorFile>>& inputs) {
    std::map<std::string, std::int64_t> given;
    for (const auto& [name, range] : chosen.dims) {
        if (!range.open) {
            given.emplace(name, range.low);
        }
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (inputs[index]) {
            addSizesIn(*inputs[index], program.inputs[index], given);
        }
    }
    const Remedy withDim{Remedy::WithOption, {"dim"}};
    for (const graph::OpenSize& open : program.openSizes) {
        if (const auto size = given.find(open.name);
            size != given.end() && (size->second < open.least || size->second > open.most)) {
            throw InputError("bad_dimension",
                             {"The inputs have ", open.name, "=", size->second, ", but its range is ", open.least, "..",
                              open.most, "; give other inputs, or that size", withDim, "."});
        }
    }
    graph::Integers sizes = completedSizes(program, given);
    for (const graph::Size& condition : program.conditions) {
        if (network::valueAt(condition, sizes) < 0) {
            throw InputError("bad_dimension", {"The model needs ", condition.text(), " >= 0, which ",
                                               sizesText(program, sizes), " breaks; give other sizes", withDim, "."});
        }
    }
    return sizes;
}

/// Floats lie from -1 to 1, and bytes are an image's. Wider integers may be indices, so they are not drawn.
Tensor madeUp(const std::string& name, const TensorType& type, Random& random) {
    if (isNarrowFloat(type.type)) {
        return tensorOfFloats(type, madeUp(name, {ElementType::F32, type.shape}, random).floats());
    }
    Tensor tensor{type};
    for (std::size_t left = bytesOf(type.type) == 0 ? 0 : type.elements(); left > 0; --left) {
        if (type.type == ElementType::F32 || type.type == ElementType::F64) {
            tensor.appendReal(2 * random.fraction() - 1);
        } else {
            const bool isPixel = type.type == ElementType::U8 && usualIntegerOf(name) == 0;
            tensor.appendBits(isPixel ? static_cast<std::uint64_t>(256 * random.fraction()) : usualIntegerOf(name));
        }
    }
    return tensor;
}

double errorOf(const Tensor& found, const Tensor& expected) {
    return isFloat(found.type)             ? errorBetween(found.floats(), expected.floats(), found.shape)
           : found.bytes == expected.bytes ? 0
                                           : 1;
}

/// How far two right runs may differ, given the coarsest numbers that the model computes with.
double roundingOf(const network::Program& program) {
    constexpr double ofFloat32 = 1e-4, ofFloat16 = 1e-2, ofBfloat16 = 5e-2, ofBytes = 0.15;
    double rounding = ofFloat32;
    const auto note = [&](ElementType type) {
        rounding = std::max(rounding, type == ElementType::F16    ? ofFloat16
                                      : type == ElementType::BF16 ? ofBfloat16
                                                                  : 0);
    };
    for (const network::Step& step : program.steps) {
        if (const network::KernelCall* call = step.call()) {
            std::ranges::for_each(constantsOf(call->ops.front()), note, &TensorInfo::type);
            rounding = call->ops.front().format.requantises() ? ofBytes : rounding;
        }
        for (const network::LoopNest* nest : step.nests()) {
            for (const network::Term* term : nest->result.terms()) {
                note(term->type);
                rounding = term->operation == network::Operation::AsInteger ? ofBytes : rounding;
            }
        }
    }
    return rounding;
}

/// A mix's expected outputs are float32's.
double usualToleranceOf(const TunedModel& model) {
    const bool lowers = model.mix && lowersAny(model.mix->mix().precisions);
    return std::max(roundingOf(model.program), lowers ? 1.2 * model.mix->results.maxError : 0);
}

void addTimes(const TunedModel& model, const graph::Integers& sizes, const ModelTimes& baseline,
              const ModelTimes& tuned, Evaluation& result) {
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
        layer.estimatedSeconds = network::estimatedSeconds(model.program, step, model.threads);
        if (const network::KernelCall* call = step.call()) {
            const auto suffices = [&](const Operator& op) {
                return graph::rowsOf(op) >= network::valueAt(call->rows, sizes);
            };
            const TunedTask& task = model.taskOf(*std::find_if(call->ops.begin(), call->ops.end() - 1, suffices));
            layer.task = task.task.id;
            layer.trial = task.best ? std::optional(task.best->trial.id) : std::nullopt;
            // The turns of an attention share its queries.
            const auto calls =
                static_cast<double>(std::holds_alternative<Attention>(call->ops.front().shape) ? 1 : step.turns.most());
            const std::optional<double> seconds = task.best ? task.best->trial.seconds : std::nullopt;
            layer.estimatedSeconds = seconds ? std::optional(*layer.estimatedSeconds + calls * *seconds) : std::nullopt;
        }
        layer.estimatedSeconds = sizes.empty() ? layer.estimatedSeconds : std::nullopt;
        result.estimatedSeconds = result.estimatedSeconds && layer.estimatedSeconds
                                      ? std::optional(*result.estimatedSeconds + *layer.estimatedSeconds)
                                      : std::nullopt;
    }
}

} // namespace

Evaluation evaluateModel(const EvaluationRequest& request) {
    request.onStage("Reading the model");
    const TunedModel model = modelForThisMachine(request.choice);
    const network::Program& program = model.program;
    const auto inputFiles = readTensorFiles(request.inputs, program.inputs, "input");
    const graph::Integers sizes = sizesOfCall(program, request.choice.sizes, inputFiles);
    requireRoomToTime(model, sizes);
    std::vector<std::string> inputs;
    Random random(1);
    for (const std::optional<TensorFile>& file : inputFiles) {
        const network::ModelTensor& input = program.inputs[inputs.size()];
        const TensorType type = typeAt(input, sizes);
        inputs.push_back((file ? valuesFor(*file, input.name, type, "input") : madeUp(input.name, type, random)).bytes);
    }
    std::vector<std::optional<Tensor>> expected;
    for (const std::optional<TensorFile>& file : readTensorFiles(request.expected, program.outputs, "output")) {
        const network::ModelTensor& output = program.outputs[expected.size()];
        expected.push_back(file ? std::optional(valuesFor(*file, output.name, typeAt(output, sizes), "output"))
                                : std::nullopt);
    }
    const auto [built, timed] =
        timeWhole(model, request.choice, sizes, std::move(inputs), request.seconds, request.onStage);
    const ModelTimes& baseline = timed.passes.at(0);
    const ModelTimes& tuned = timed.passes.at(1);

    Evaluation result{.model = model.file,
                      .cpu = cpuName(),
                      .target = model.target,
                      .threads = model.threads,
                      .weightBytes = built.weightBytes,
                      .scratchBytes = built.scratchBytes,
                      .notices = model.notices,
                      .tolerance = request.tolerance.value_or(usualToleranceOf(model))};
    if (model.mix) {
        result.mix = static_cast<std::int64_t>(model.mix->position) + 1;
    }
    result.notices.insert(result.notices.end(), timed.warnings.begin(), timed.warnings.end());
    for (const graph::OpenSize& open : program.openSizes) {
        result.sizes.emplace(open.name, sizes[result.sizes.size()]);
    }
    addTimes(model, sizes, baseline, tuned, result);
    for (const network::ModelTensor& output : program.outputs) {
        const std::size_t index = result.outputs.size();
        const Tensor found{typeAt(output, sizes), tuned.outputs.at(index)};
        OutputCheck& check = result.outputs.emplace_back(OutputCheck{output.name, found.shape});
        if (const auto& values = expected[index]) {
            check.error = errorOf(found, *values);
        }
        check.errorToBaseline = errorOf(found, {TensorType(found), baseline.outputs.at(index)});
        if (std::max(check.error.value_or(0), check.errorToBaseline) > result.tolerance) {
            check.agrees = false;
        } else if (check.error) {
            check.agrees = true;
        }
    }
    noticeUncheckedOutputs(result);
    if (!request.expected.empty() && request.inputs.size() < model.program.inputs.size()) {
        result.notices.emplace_back("An input without a file had made-up values, so the expected outputs may not "
                                    "be for them. Give each input its file.");
    }
    noticeGapToEstimate(result);
    return result;
}

} // namespace tw
