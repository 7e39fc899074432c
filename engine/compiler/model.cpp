#include "engine/compiler/model.h"

#include "engine/base/error.h"
#include "engine/compiler/graph/passes.h"
#include "engine/compiler/onnx/onnx_reader.h"
#include "engine/compiler/program/program.h"

#include <set>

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

Model loadModel(const std::filesystem::path& path, const ModelOptions& options, const PrecisionChoice& precisions) {
    // The passes up to propagate are repeated while they decide branches.
    // A condition often depends on a shape that is known only once the If before it is gone.
    constexpr int maxRounds = 200;
    Model model;
    Decisions decisions;
    int rounds = 0;
    do {
        model = {options, readOnnx(path, decisions)};
        bindInputs(model);
        propagate(model);
    } while (++rounds < maxRounds && decideBranches(model.graph, decisions));
    pruneRows(model);
    fuseLayers(model);
    lowerPrecisions(model, precisions);
    placeSlices(model);
    noteObstacles(model);
    return model;
}

} // namespace graph

namespace {

/// A node that was expanded is a task if any of its parts is, and otherwise has the reason of its product or its last.
std::vector<SkippedNode> skippedNodesOf(const graph::Model& model) {
    std::map<graph::NodeId, SkippedNode> byOrigin;
    std::set<graph::NodeId> tasks, products;
    for (std::size_t id = 0; id < model.graph.nodes.size(); ++id) {
        const graph::Node& node = model.graph.nodes[id];
        const std::string& reason = model.reasons[id];
        SkippedNode& skipped = byOrigin.try_emplace(node.origin, SkippedNode{node.name, node.fileOp}).first->second;
        skipped.reason = products.contains(node.origin) && !skipped.reason.empty() ? skipped.reason : reason;
        if (reason.empty()) {
            tasks.insert(node.origin);
        } else if (node.op == "Conv" || node.op == "MatMul") {
            products.insert(node.origin);
        }
    }
    std::erase_if(byOrigin, [&](const auto& entry) { return tasks.contains(entry.first); });
    return transformed(byOrigin, [](const auto& entry) { return entry.second; });
}

} // namespace

std::vector<ModelInput> inputsOfModel(const std::filesystem::path& path) {
    return graph::inputsOf(graph::readOnnx(path));
}

TaskList tasksOfModel(const std::filesystem::path& path, const ModelOptions& options) {
    const graph::Model model = graph::loadModel(path, options);
    TaskList list{graph::tasksOf(model), skippedNodesOf(model), model.notices};
    try {
        list.blockers = network::blockersOf(model);
        list.exportable = list.blockers.empty() && !model.lacksWeights;
        if (!list.blockers.empty()) {
            list.notices.push_back(network::refusalOf(model, list.blockers).text());
        }
    } catch (const InputError& error) {
        list.exportable = false;
        if (!model.lacksWeights) {
            list.notices.push_back(concat("The model cannot be exported whole. ", error.what()));
        }
    }
    return list;
}

} // namespace tw
