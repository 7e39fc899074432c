#include "engine/workloads/model/model_evaluation.h"

#include "engine/compiler/onnx/onnx_outputs.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/compiler/program/estimate.h"
#include "engine/results/output_error.h"
#include "engine/search/random.h"
#include "engine/study/columns.h"
#include "engine/trial/statistics.h"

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
        if (const auto [task, calls] = taskCalledBy(step, model, sizes); task != nullptr) {
            layer.task = task->task.id;
            layer.trial = task->best ? std::optional(task->best->trial.id) : std::nullopt;
            const std::optional<double> seconds = task->best ? task->best->trial.seconds : std::nullopt;
            layer.estimatedSeconds = seconds ? std::optional(*layer.estimatedSeconds + calls * *seconds) : std::nullopt;
        }
        layer.estimatedSeconds = sizes.empty() ? layer.estimatedSeconds : std::nullopt;
        result.estimatedSeconds = result.estimatedSeconds && layer.estimatedSeconds
                                      ? std::optional(*result.estimatedSeconds + *layer.estimatedSeconds)
                                      : std::nullopt;
    }
}

} // namespace

std::vector<std::string> madeUpInputs(const network::Program& program, const graph::Integers& sizes) {
    Random random(1);
    return transformed(program.inputs, [&](const network::ModelTensor& input) {
        return madeUp(input.name, typeAt(input, sizes), random).bytes;
    });
}

double errorOf(const Tensor& found, const Tensor& expected) {
    return isFloat(found.type)             ? errorBetween(found.floats(), expected.floats(), found.shape)
           : found.bytes == expected.bytes ? 0
                                           : 1;
}

double toleranceToFloat32(const TunedModel& model) {
    const bool lowers = model.mix && lowersAny(model.mix->mix().precisions);
    return std::max(roundingOf(model.program), lowers ? 1.2 * model.mix->results.maxError : 0);
}

PeerModel peerModelOf(const TunedModel& model, const graph::Integers& sizes, bool optimises) {
    const auto describe = [&](const network::ModelTensor& tensor) {
        return PeerTensor{tensor.name, graph::onnxNumberOf(tensor.type), typeAt(tensor, sizes).shape};
    };
    const auto withPath = [&](const std::string& location) {
        return std::pair(location, model.file.parent_path() / pathFromText(location));
    };
    return {model.file, transformed(graph::weightFilesOf(model.file), withPath),
            transformed(model.program.inputs, describe), transformed(model.program.outputs, describe), optimises};
}

std::pair<const TunedTask*, double> taskCalledBy(const network::Step& step, const TunedModel& model,
                                                 const graph::Integers& sizes) {
    const network::KernelCall* call = step.call();
    if (call == nullptr) {
        return {nullptr, 0};
    }
    const auto suffices = [&](const Operator& op) { return graph::rowsOf(op) >= network::valueAt(call->rows, sizes); };
    // The turns of an attention share its queries.
    return {&model.taskOf(*std::find_if(call->ops.begin(), call->ops.end() - 1, suffices)),
            static_cast<double>(std::holds_alternative<Attention>(call->ops.front().shape) ? 1 : step.turns.most())};
}

Evaluation evaluationOf(const TunedModel& model, const graph::Integers& sizes, const BuiltModel& built,
                        const TimedModels& timed, std::optional<double> tolerance) {
    const ModelTimes& baseline = timed.passes.front();
    const ModelTimes& tuned = timed.passes.back();
    Evaluation result{.model = model.file,
                      .target = model.target,
                      .threads = model.threads,
                      .weightBytes = built.weightBytes,
                      .scratchBytes = built.scratchBytes,
                      .notices = model.notices,
                      .tolerance = tolerance.value_or(toleranceToFloat32(model)),
                      .madeAt = unixTimeNow()};
    if (model.mix) {
        result.mix = static_cast<std::int64_t>(model.mix->position) + 1;
    }
    result.notices.insert(result.notices.end(), timed.warnings.begin(), timed.warnings.end());
    for (const graph::OpenSize& open : model.program.openSizes) {
        result.sizes.emplace(open.name, sizes[result.sizes.size()]);
    }
    std::vector<Best> winners;
    for (const TunedTask& task : model.tasks) {
        if (task.best) {
            winners.push_back(*task.best);
        }
    }
    result.winnersKey = winnersKeyOf(winners);
    addTimes(model, sizes, baseline, tuned, result);
    if (const std::vector<double>& seconds = timed.peer.times.seconds; !seconds.empty()) {
        const Comparison comparison = compareMedians(seconds, tuned.seconds);
        result.peer = {timed.peer.version, latencyOf(seconds), comparison.ratio, comparison.error, comparison.tie};
    }
    for (const network::ModelTensor& output : model.program.outputs) {
        const std::size_t index = result.outputs.size();
        const Tensor found{typeAt(output, sizes), tuned.outputs.at(index)};
        OutputCheck& check = result.outputs.emplace_back(OutputCheck{output.name, found.shape});
        check.errorToBaseline = errorOf(found, {TensorType(found), baseline.outputs.at(index)});
        if (check.errorToBaseline > result.tolerance) {
            check.agrees = false;
        }
    }
    return result;
}

} // namespace tw
