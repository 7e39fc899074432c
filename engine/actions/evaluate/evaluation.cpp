#include "engine/actions/evaluate/evaluation.h"

#include "engine/actions/evaluate/peer_check.h"
#include "engine/actions/evaluate/tensor_files.h"
#include "engine/base/error.h"
#include "engine/base/platform/onnx_runtime_library.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/study/evaluations.h"
#include "engine/trial/byte_products.h"
#include "engine/tuning/run_terms.h"
#include "engine/workloads/model/model_evaluation.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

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

TunedModel modelForDevice(const EvaluationRequest& request, const DeviceInfo& device) {
    ModelChoice choice = request.choice;
    choice.keepsRanges = true;
    const Os os = device.target.os;
    const bool isLocal = request.device == localDeviceKey;
    TunedModel model = readTunedModel(choice, request.device);
    const Target machine = withByteProducts(device.target, device.features);
    // Where a device has no winners of its own, its own instructions serve.
    const auto isFromThere = [&](const TunedTask& task) {
        return task.best && task.best->conditions.device == request.device;
    };
    if (!canRun(machine, {model.target.isa, os}) && !isLocal && !choice.target &&
        std::ranges::none_of(model.tasks, isFromThere)) {
        choice.target = usualTarget(machine, hasIntegerKernels(transformed(model.tasks, &TunedTask::task)));
        return readTunedModel(choice, request.device);
    }
    if (!canRun(machine, {model.target.isa, os})) {
        throw InputError("wrong_machine",
                         concat(isLocal ? "This machine" : concat("Device '", request.device, "'"),
                                " cannot run code for ", nameOf(model.target),
                                ". Evaluate on one that can, or export the model and run its example there."));
    }
    if (model.target.os == os) {
        return model;
    }
    choice.target = {model.target.isa, os};
    return readTunedModel(choice, request.device);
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

/// The largest difference over the largest value.
double plainErrorOf(const Tensor& found, const Tensor& reference) {
    double difference = 0, largest = 0;
    for (std::size_t index = 0; index < reference.size(); ++index) {
        const double ours = found.at(index), theirs = reference.at(index);
        if (std::isfinite(ours) && std::isfinite(theirs)) {
            difference = std::max(difference, std::abs(ours - theirs));
            largest = std::max(largest, std::abs(theirs));
        } else if (ours != theirs && !(std::isnan(ours) && std::isnan(theirs))) {
            return HUGE_VAL;
        }
    }
    return difference == 0 ? 0 : difference / largest;
}

/// Expected values come before ONNX Runtime's, which are empty if it gave none.
void checkOutputs(const std::vector<Tensor>& found, const std::vector<std::optional<Tensor>>& expected,
                  const std::vector<Tensor>& ofPeer, Evaluation& result) {
    for (std::size_t index = 0; index < found.size(); ++index) {
        OutputCheck& check = result.outputs[index];
        if (result.peer && !ofPeer.empty()) {
            result.peer->error = std::max(result.peer->error.value_or(0), plainErrorOf(found[index], ofPeer[index]));
        }
        if (expected[index] || !ofPeer.empty()) {
            check.isAgainstPeer = !expected[index];
            check.error = errorOf(found[index], expected[index] ? *expected[index] : ofPeer[index]);
            check.agrees = !check.differs() && *check.error <= result.tolerance;
        }
    }
}

/// The latest that tuned this very model under the evaluation's conditions.
std::optional<std::int64_t> runOf(const Study& study, const ModelChoice& choice, const TunedModel& model,
                                  const Evaluation& result) {
    const auto usesOf = [](const Task& task) { return std::pair(task.id, task.count); };
    for (const Run& run : latestFirst(study.runs())) {
        const RunConditions& then = run.conditions;
        if (then.device != result.device || then.cpu != result.cpu || then.target != result.target ||
            then.threads != result.threads) {
            continue;
        }
        const WorkloadRecord workload = study.workload(run.workload);
        const bool isSameFile = choice.model.empty() ? pathFromText(workload.source) == model.file
                                                     : fileHashOf(model.file) == workload.hash;
        if (isSameFile &&
            std::ranges::equal(workload.tasks.tasks, transformed(model.tasks, &TunedTask::task), {}, usesOf, usesOf)) {
            return run.id;
        }
    }
    return std::nullopt;
}

void keepInStudy(const ModelChoice& choice, const TunedModel& model, Evaluation& result) {
    try {
        const Study study(choice.study);
        result.run = runOf(study, choice, model, result);
        addEvaluation(study, result);
    } catch (const Error& error) {
        result.notices.emplace_back("The study does not keep this evaluation. ", error.message());
    }
}

} // namespace

Evaluation evaluateModel(const EvaluationRequest& request) {
    ModelBench bench(watcherOf(request.choice), request.onStage,
                     benchPlanFor({.device = request.device, .settingsFile = request.settingsFile}));
    if (request.device != localDeviceKey) {
        bench.announce(concat("Connecting to ", request.device));
    }
    const DeviceInfo device = bench.hello();
    bench.announce("Reading the model");
    const TunedModel model = modelForDevice(request, device);
    const network::Program& program = model.program;
    const auto inputFiles = readTensorFiles(request.inputs, program.inputs, "input");
    const graph::Integers sizes = sizesOfCall(program, request.choice.sizes, inputFiles);
    requireRoomToTime(model, sizes);
    std::vector<std::string> inputs = madeUpInputs(program, sizes);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (const network::ModelTensor& input = program.inputs[index]; inputFiles[index]) {
            inputs[index] = valuesFor(*inputFiles[index], input.name, typeAt(input, sizes), "input").bytes;
        }
    }
    std::vector<std::optional<Tensor>> expected;
    for (const std::optional<TensorFile>& file : readTensorFiles(request.expected, program.outputs, "output")) {
        const network::ModelTensor& output = program.outputs[expected.size()];
        expected.push_back(file ? std::optional(valuesFor(*file, output.name, typeAt(output, sizes), "output"))
                                : std::nullopt);
    }
    bench.announce("Compiling the model with its baselines");
    const ModelBench::Build baseline = bench.build(model, &TunedTask::baseline);
    bench.announce("Compiling the tuned model");
    const ModelBench::Build tuned = bench.build(model, &TunedTask::tuned);
    PeerCheck peer(bench, model, sizes, inputs);
    bench.announce("Measuring");
    const TimedModels timed =
        bench.run(model, {.passes = {baseline.pass, tuned.pass},
                          .inputs = inputs,
                          .seconds = request.seconds,
                          .sizes = sizes,
                          .leastRounds = 7,
                          .peer = peer.isThere() ? std::optional(peerModelOf(model, sizes, true)) : std::nullopt});

    Evaluation result = evaluationOf(model, sizes, tuned.built, timed, request.tolerance);
    result.cpu = device.cpu;
    result.device = request.device;
    const std::vector<Tensor> found = outputTensors(model, sizes, timed.passes.back());
    checkOutputs(found, expected, peer.outputs(), result);
    if (const std::string& problem = peer.problem().empty() ? timed.peer.problem : peer.problem(); !problem.empty()) {
        result.notices.emplace_back(peer.isThere() || request.device == localDeviceKey
                                        ? problem
                                        : concat("Device '", request.device, "' has no ", peerName,
                                                 " that loads. To compare with it, run 'pip install onnxruntime' "
                                                 "there, or name it in that device's ",
                                                 onnxRuntimeVariable, "."));
    }
    if (const std::optional<Disagreement> disagreement = peer.compare(found, result.tolerance)) {
        result.firstDifference = disagreement->firstLayer;
        result.notices.insert(result.notices.begin(), disagreement->message);
    }
    noticeUncheckedOutputs(result);
    if (!request.expected.empty() && request.inputs.size() < model.program.inputs.size()) {
        result.notices.emplace_back("An input without a file had made-up values, so the expected outputs may not "
                                    "be for them. Give each input its file.");
    }
    noticeGapToEstimate(result);
    if (!request.choice.study.empty()) {
        keepInStudy(request.choice, model, result);
    }
    return result;
}

} // namespace tw
