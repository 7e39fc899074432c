#include "engine/compiler/model.h"

#include "engine/compiler/graph/passes.h"
#include "engine/compiler/onnx/onnx_reader.h"
#include "engine/compiler/program/program.h"

namespace tw {
namespace graph {
namespace {

/// Adds the If nodes whose conditions are constant, and returns whether there were new ones.
bool decideBranches(const Graph& graph, Decisions& decisions) {
    const std::size_t before = decisions.size();
    Constants constants(graph, Constants::budgetForShapes);
    for (const Node& node : graph.nodes) {
        const auto condition = [&] { return std::optional(NodeView(graph, node, constants).scalar(0)); };
        if (const auto known = node.op == "If" && node.input(0) != none ? ifKnown(condition) : std::nullopt) {
            decisions.emplace(graph.values[node.outputs.front()].name, *known != 0);
        }
    }
    return decisions.size() > before;
}

} // namespace

Model loadModel(const std::filesystem::path& path, const ModelOptions& options) {
    // The passes up to propagate are repeated while they decide branches.
    // A condition often depends on a shape that is known only once the If before it is gone.
    constexpr int maxRounds = 200;
    Model model;
    Decisions decisions;
    int rounds = 0;
    do {
        model = {options, readOnnx(path, decisions)};
        splitGemms(model);
        bindInputs(model);
        propagate(model, network::isCompiled);
    } while (++rounds < maxRounds && decideBranches(model.graph, decisions));
    fuseLayers(model);
    noteObstacles(model);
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
