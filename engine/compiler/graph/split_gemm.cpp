#include "engine/base/text.h"
#include "engine/compiler/graph/passes.h"

namespace tw::graph {
namespace {

void splitGemm(Graph& graph, const Node& gemm, std::vector<Node>& nodes) {
    const auto append = [&](const std::string& op, std::vector<ValueId> inputs) {
        const ValueId output = graph.addValue(concat(gemm.name, "/", op));
        nodes.push_back({gemm.name, op, gemm.fileOp, std::move(inputs), {output}, {}, {}, op != "MatMul"});
        return output;
    };
    const auto transposed = [&](ValueId value, std::string_view flag) {
        return gemm.attributeOr<std::int64_t>(flag, 0) != 0 ? append("Transpose", {value}) : value;
    };
    const auto scaled = [&](ValueId value, std::string_view name) {
        const float factor = gemm.attributeOr(name, 1.0F);
        if (factor == 1) {
            return value;
        }
        const ValueId scalar = graph.addValue(concat(gemm.name, "/", name));
        graph.values[scalar].store({{}, graph.values[scalar].name, tensorOf({}, std::vector{factor}).bytes});
        return append("Mul", {value, scalar});
    };
    const ValueId product =
        append("MatMul", {transposed(gemm.input(0), "transA"), transposed(gemm.input(1), "transB")});
    const ValueId result = scaled(product, "alpha");
    if (gemm.input(2) != none && gemm.attributeOr("beta", 1.0F) != 0) {
        append("Add", {result, scaled(gemm.input(2), "beta")});
    }
    // The last value that was made gives way to the Gemm's own output.
    graph.values.pop_back();
    nodes.back().outputs = {gemm.outputs.front()};
}

} // namespace

void splitGemms(Model& model) {
    std::vector<Node> nodes;
    for (Node& node : model.graph.nodes) {
        if (node.op == "Gemm") {
            splitGemm(model.graph, node, nodes);
        } else {
            nodes.push_back(std::move(node));
        }
    }
    setNodes(model.graph, std::move(nodes));
}

} // namespace tw::graph
