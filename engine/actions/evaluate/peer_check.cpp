#include "engine/actions/evaluate/peer_check.h"

#include "engine/base/error.h"
#include "engine/compiler/onnx/onnx_outputs.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/compiler/program/usage.h"
#include "engine/trial/messages/frame.h"
#include "engine/workloads/model/model_evaluation.h"

#include <QString>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace tw {
namespace {

/// A result that both sides have: one that our code computes, and that the file names.
struct InnerResult {
    network::ModelTensor tensor;
    LayerDifference layer;
};

/// In the order in which they are computed, and in batches that one reply can hold twice.
std::vector<std::vector<InnerResult>> innerResultsOf(const TunedModel& tuned, const graph::Integers& sizes) {
    constexpr std::size_t batchBytes = maxPayloadBytes / 4;
    const graph::Model model = graph::loadModel(tuned.file, tuned.sizes, tuned.precisions);
    const std::set<std::string> named = graph::resultNamesOf(tuned.file);
    const network::Usage usage(model);
    std::vector<std::vector<InnerResult>> batches;
    std::size_t bytes = 0;
    for (const graph::NodeId id : usage.running) {
        const auto layer = usage.layerAt.find(id);
        const std::vector<graph::NodeId> nodes =
            layer == usage.layerAt.end() ? std::vector{id} : model.layers[layer->second].nodes;
        const graph::Node& node =
            model.graph.nodes[layer == usage.layerAt.end() ? id : model.layers[layer->second].anchor];
        const std::string op = join(nodes, "+", [&](graph::NodeId part) { return model.graph.nodes[part].fileOp; });
        for (const graph::ValueId output : model.graph.nodes[id].outputs) {
            if (output == graph::none || !usage.demands[output].needed) {
                continue;
            }
            const graph::Value& value = model.graph.values[output];
            const network::ModelTensor tensor{value.name, value.type, value.shape.value_or(graph::Shape())};
            const std::size_t own = typeAt(tensor, sizes).elements() * bytesOf(value.type);
            if (!value.shape || !named.contains(value.name) || own == 0 || own > batchBytes) {
                continue;
            }
            bytes += own;
            if (batches.empty() || bytes > batchBytes) {
                batches.emplace_back();
                bytes = own;
            }
            batches.back().push_back({tensor, LayerDifference{node.name, op}});
        }
    }
    return batches;
}

/// A copy in the folder that has these results as outputs too, and the same kernels.
TunedModel modelShowing(const std::vector<InnerResult>& results, const TunedModel& model, const graph::Integers& sizes,
                        const std::filesystem::path& folder) {
    std::vector<std::pair<std::string, ElementType>> added;
    for (const InnerResult& result : results) {
        if (std::ranges::count(model.program.outputs, result.tensor.name, &network::ModelTensor::name) == 0) {
            added.emplace_back(result.tensor.name, result.tensor.type);
        }
    }
    TunedModel copy = model;
    copy.file = copyModelInto(folder, peerModelOf(model, sizes, false));
    std::ofstream(copy.file, std::ios::binary | std::ios::app) << graph::furtherOutputs(added);
    copy.lower(graph::loadModel(copy.file, copy.sizes, copy.precisions), true);
    for (TunedTask& task : copy.tasks) {
        const auto own =
            std::ranges::find(model.tasks, task.task.spec, [](const TunedTask& one) { return one.task.spec; });
        task.tuned = own == model.tasks.end() ? task.baseline : own->tuned;
    }
    requireRoomToTime(copy, sizes);
    return copy;
}

std::string shortErrorText(double error) {
    return QString::number(error, 'g', 2).toStdString();
}

} // namespace

std::vector<Tensor> outputTensors(const TunedModel& model, const graph::Integers& sizes, const ModelTimes& ran) {
    std::vector<Tensor> tensors;
    tensors.reserve(ran.outputs.size());
    for (const std::string& bytes : ran.outputs) {
        tensors.push_back({typeAt(model.program.outputs.at(tensors.size()), sizes), bytes});
    }
    return tensors;
}

PeerCheck::PeerCheck(ModelBench& bench, const TunedModel& model, const graph::Integers& sizes,
                     const std::vector<std::string>& inputs)
    : bench_(bench), model_(model), sizes_(sizes), inputs_(inputs) {
    // Asked first, so that a device without it is not sent the model.
    PeerTimes peer = bench.run(model, {.sizes = sizes, .peer = PeerModel()}).peer;
    version_ = peer.version;
    if (isThere() && peer.problem.empty()) {
        bench.announce(concat("Running the model in ", peerName));
        peer = runBoth(model, {}).peer;
    }
    problem_ = peer.problem;
    outputs_ = outputTensors(model, sizes, peer.times);
}

TimedModels PeerCheck::runBoth(const TunedModel& model, std::vector<ModelPass> passes) {
    return bench_.run(
        model,
        {.passes = std::move(passes), .inputs = inputs_, .sizes = sizes_, .peer = peerModelOf(model, sizes_, false)});
}

std::optional<LayerDifference> PeerCheck::firstDifference(double tolerance) {
    for (const std::vector<InnerResult>& batch : innerResultsOf(model_, sizes_)) {
        const WorkFolder folder;
        const TunedModel showing = modelShowing(batch, model_, sizes_, folder.path());
        const TimedModels ran = runBoth(showing, {bench_.build(showing, &TunedTask::tuned).pass});
        const std::vector<Tensor> ours = outputTensors(showing, sizes_, ran.passes.at(0)),
                                  theirs = outputTensors(showing, sizes_, ran.peer.times);
        for (const InnerResult& result : batch) {
            const std::vector<network::ModelTensor>& outputs = showing.program.outputs;
            const auto index = static_cast<std::size_t>(
                std::ranges::find(outputs, result.tensor.name, &network::ModelTensor::name) - outputs.begin());
            if (index >= theirs.size()) {
                return std::nullopt;
            }
            if (const double error = errorOf(ours[index], theirs[index]); error > tolerance) {
                return LayerDifference{result.layer.name, result.layer.op, error};
            }
        }
    }
    return std::nullopt;
}

std::optional<Disagreement> PeerCheck::compare(const std::vector<Tensor>& found, double tolerance) {
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
        const double error = errorOf(found.at(index), outputs_[index]);
        if (error <= tolerance) {
            continue;
        }
        bench_.announce("Finding the first layer that differs");
        std::optional<LayerDifference> first;
        try {
            first = firstDifference(tolerance);
        } catch (const Error& failure) {
            if (failure.code() == "cancelled") {
                throw;
            }
        }
        return Disagreement{
            Message("The output '", model_.program.outputs[index].name, "' differs from ", peerName, "'s",
                    std::isfinite(error) ? concat(" by ", shortErrorText(error), " of its scale, where ",
                                                  shortErrorText(tolerance), " is allowed. ")
                                         : ": one has a NaN or an infinity that the other lacks. ",
                    first ? concat("The first layer that differs is '", first->name, "' (", first->op, "). ")
                          : "No layer could be blamed. ",
                    "Either may be the wrong one; the model's own framework can tell."),
            first};
    }
    return std::nullopt;
}

} // namespace tw
