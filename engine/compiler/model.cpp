#include "engine/compiler/model.h"

#include "engine/base/text.h"
#include "engine/compiler/graph/fusion.h"
#include "engine/compiler/graph/input_shapes.h"
#include "engine/compiler/graph/propagation.h"
#include "engine/compiler/graph/split_gemm.h"
#include "engine/compiler/onnx/onnx_reader.h"

#include <algorithm>

namespace tw {
namespace graph {
namespace {

/// Adds the If nodes whose conditions are constant, and returns whether there were new ones.
bool decideBranches(const Graph& graph, Decisions& decisions) {
    const std::size_t before = decisions.size();
    Constants constants(graph, Constants::budgetForShapes);
    for (const Node& node : graph.nodes) {
        if (node.op != "If" || node.input(0) == none) {
            continue;
        }
        try {
            const bool condition = NodeView(graph, node, constants).scalar(0) != 0;
            decisions.emplace(graph.values[node.outputs.front()].name, condition);
        } catch (const NotKnown&) {
            continue;
        }
    }
    return decisions.size() > before;
}

void noteNewerOpset(Model& model) {
    constexpr std::int64_t newestOpset = 29;
    if (model.graph.opset > newestOpset) {
        model.notices.push_back(concat("The model uses opset ", model.graph.opset,
                                       "; its operators are read as they are defined in opset ", newestOpset, "."));
    }
}

void noteUnreadableWeights(Model& model) {
    for (const Value& value : model.graph.values) {
        if (!value.stored || bytesOf(value.type) == 0) {
            continue;
        }
        if (const auto problem = problemWith(*value.stored, model.graph.path)) {
            model.notices.push_back(concat(*problem, " Tuning does not need the weights."));
            return;
        }
    }
}

void noteNumberFormats(Model& model) {
    const std::vector<Node>& nodes = model.graph.nodes;
    if (std::any_of(nodes.begin(), nodes.end(), [](const Node& node) {
            return node.fileOp.starts_with("QLinear") || node.fileOp.ends_with("Integer") ||
                   node.fileOp == "DequantizeLinear" || node.fileOp == "MatMulNBits";
        })) {
        model.notices.emplace_back("The model is quantised, and only layers that compute in float32 are tuned; "
                                   "use its float32 original to tune them all.");
    }
    for (const Node& node : nodes) {
        const ElementType type = model.graph.values[node.outputs.front()].type;
        if ((node.op == "Conv" || node.op == "MatMul") && isFloat(type) && type != ElementType::F32) {
            model.notices.push_back(concat("The model has ", longNameOf(type),
                                           " layers, which are not tuned; export it in float32 to tune them."));
            return;
        }
    }
}

void noteLostLayers(Model& model) {
    const auto isLost = [](const std::string& reason) { return reason.starts_with("shape unknown"); };
    const auto first = std::find_if(model.reasons.begin(), model.reasons.end(), isLost);
    if (first != model.reasons.end()) {
        const auto count = std::count_if(first, model.reasons.end(), isLost);
        model.notices.push_back(
            concat(count, count == 1 ? " layer is" : " layers are", " not tuned, with ", *first, "."));
    }
}

} // namespace

Model loadModel(const std::filesystem::path& path, const ModelOptions& options) {
    // A condition often depends on a shape that is known only once the If before it is gone.
    constexpr int maxRounds = 200;
    Model model;
    Decisions decisions;
    int rounds = 0;
    do {
        model.graph = readOnnx(path, decisions);
        splitGemms(model.graph);
        model.notices = bindInputs(model.graph, options);
        propagate(model.graph);
    } while (++rounds < maxRounds && decideBranches(model.graph, decisions));
    fuseLayers(model);
    noteNewerOpset(model);
    noteUnreadableWeights(model);
    noteNumberFormats(model);
    noteLostLayers(model);
    return model;
}

} // namespace graph

std::vector<ModelInput> inputsOfModel(const std::filesystem::path& path) {
    return graph::inputsOf(graph::readOnnx(path));
}

TaskList tasksOfModel(const std::filesystem::path& path, const ModelOptions& options) {
    const graph::Model model = graph::loadModel(path, options);
    TaskList list{{}, {}, model.notices};
    std::map<std::string, std::size_t> positions;
    for (const graph::Layer& layer : model.layers) {
        const auto [entry, isNew] = positions.emplace(specOf(layer.op), list.tasks.size());
        if (isNew) {
            list.tasks.push_back(taskFor(layer.op));
        } else {
            ++list.tasks[entry->second].count;
        }
    }
    for (std::size_t id = 0; id < model.graph.nodes.size(); ++id) {
        const graph::Node& node = model.graph.nodes[id];
        if (!node.helper && !model.reasons[id].empty()) {
            list.skipped.push_back({node.name, node.fileOp, model.reasons[id]});
        }
    }
    return list;
}

} // namespace tw
