#include "engine/compiler/graph/split_gemm.h"

#include "engine/base/text.h"

namespace tw::graph {
namespace {

class GemmSplitter {
public:
    GemmSplitter(Graph& graph, const Node& gemm, std::vector<Node>& nodes)
        : graph_(graph), gemm_(gemm), nodes_(nodes) {}

    void split() {
        const ValueId left = transposed(gemm_.input(0), "transA");
        const ValueId right = transposed(gemm_.input(1), "transB");
        const ValueId product = append("MatMul", {left, right});
        nodes_.back().helper = false;
        const ValueId result = scaled(product, "alpha");
        if (gemm_.input(2) != none && gemm_.attributeOr("beta", 1.0F) != 0) {
            append("Add", {result, scaled(gemm_.input(2), "beta")});
        }
        // The last value that was made gives way to the Gemm's own output.
        graph_.values.pop_back();
        nodes_.back().outputs = {gemm_.outputs.front()};
    }

private:
    ValueId newValue(std::string_view role) {
        graph_.values.push_back({concat(gemm_.name, "/", role)});
        return static_cast<ValueId>(graph_.values.size()) - 1;
    }

    ValueId append(const std::string& op, std::vector<ValueId> inputs) {
        const ValueId output = newValue(op);
        nodes_.push_back({gemm_.name, op, gemm_.fileOp, std::move(inputs), {output}, {}, {}, true});
        return output;
    }

    ValueId transposed(ValueId value, std::string_view flag) {
        return gemm_.attributeOr<std::int64_t>(flag, 0) != 0 ? append("Transpose", {value}) : value;
    }

    ValueId scaled(ValueId value, std::string_view name) {
        const float factor = gemm_.attributeOr(name, 1.0F);
        if (factor == 1) {
            return value;
        }
        const ValueId id = newValue(name);
        Value& scalar = graph_.values[id];
        scalar.type = ElementType::F32;
        scalar.shape = Shape();
        scalar.constant = true;
        scalar.stored = {scalar.name, scalar.type, {}, Tensor{scalar.type, {}, {factor}, {}}};
        return append("Mul", {value, id});
    }

    Graph& graph_;
    const Node& gemm_;
    std::vector<Node>& nodes_;
};

} // namespace

void splitGemms(Graph& graph) {
    std::vector<Node> nodes;
    for (Node& node : graph.nodes) {
        if (node.op == "Gemm") {
            GemmSplitter(graph, node, nodes).split();
        } else {
            nodes.push_back(std::move(node));
        }
    }
    setNodes(graph, std::move(nodes));
}

} // namespace tw::graph
