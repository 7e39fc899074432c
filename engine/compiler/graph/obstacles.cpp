#include "engine/base/text.h"
#include "engine/compiler/graph/passes.h"

#include <algorithm>

namespace tw::graph {
namespace {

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
            model.lacksWeights = true;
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

void notePlainLoops(Model& model) {
    const auto isPlain = [](const std::string& reason) { return reason.starts_with("runs as plain loops"); };
    const auto first = std::ranges::find_if(model.reasons, isPlain);
    if (first != model.reasons.end()) {
        const auto count = std::ranges::count_if(model.reasons, isPlain);
        model.notices.push_back(concat(
            countText(count, "layer"), count == 1 ? " is" : " are", " slow, and left out of the FLOP total: ",
            describe(model.graph.nodes[first - model.reasons.begin()]), " ", *first, first->ends_with('.') ? "" : "."));
    }
}

void noteOpenSizes(Model& model) {
    if (std::ranges::any_of(model.layers, [](const Layer& layer) { return kernelsOf(layer).size() > 1; })) {
        model.notices.emplace_back("With open sizes a layer is tuned at up to four of them, so totals over the tasks "
                                   "are not those of one call; evaluate the model for its time.");
    }
}

} // namespace

void noteObstacles(Model& model) {
    noteNewerOpset(model);
    noteUnreadableWeights(model);
    noteNumberFormats(model);
    noteLostLayers(model);
    notePlainLoops(model);
    noteOpenSizes(model);
}

} // namespace tw::graph
