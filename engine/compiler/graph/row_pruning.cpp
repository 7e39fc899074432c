// A Gather of one row moves up the graph, past every node that works row by row and serves it alone.
#include "engine/compiler/graph/passes.h"

#include "engine/compiler/graph/rules.h"
#include "engine/compiler/graph/uses.h"

#include <algorithm>
#include <set>
#include <span>

namespace tw::graph {
namespace {

class RowPruner {
public:
    RowPruner(Graph& graph, NodeId gather)
        : graph_(graph), gather_(gather), constants_(graph, Constants::budgetForShapes) {}

    /// Throws NotKnown before it changes anything.
    bool prune() {
        const NodeView gather = viewOf(gather_);
        const std::size_t axis = gather.axisOr(0);
        fromEnd_ = gather.shape(0).size() - axis;
        if (fromEnd_ < 2 || !gather.value(1).constant || elementsOf(gather.shape(1)) != 1) {
            return false;
        }
        row_ = gather.integers(1).front();
        const Size rows = gather.shape(0)[axis];
        if (row_ >= rows.least() || row_ < -rows.least()) {
            return false;
        }
        findPrunedNodes();
        if (std::ranges::none_of(pruned_, [&](const auto& each) { return graph_.nodes[each.first].op == "MatMul"; })) {
            return false;
        }
        rewrite();
        return true;
    }

private:
    NodeView viewOf(NodeId id) { return {graph_, graph_.nodes[id], constants_}; }

    bool hasRows(ValueId id) const {
        if (id == none) {
            return false;
        }
        const std::optional<Shape>& shape = graph_.values[id].shape;
        return shape && shape->size() >= fromEnd_ && (*shape)[shape->size() - fromEnd_] != 1;
    }

    /// How many of its first inputs meet its output row by row. Any others serve all rows alike.
    static std::size_t rowWiseInputsOf(const NodeView& view) {
        static const std::set<std::string_view> elementwise = {"Add",     "Div",  "Erf", "Gelu",       "Identity",
                                                               "Mul",     "Neg",  "Pow", "Reciprocal", "Relu",
                                                               "Sigmoid", "Sqrt", "Sub", "Swish",      "Tanh"};
        const std::string& op = view.node.op;
        if (op == "MatMul") {
            return view.value(1).constant && view.shape(1).size() == 2 ? 1 : 0;
        }
        if (op == "ReduceMean") {
            return view.integer("keepdims", 1) != 0 && reducedAxesOf(view) == Axes{view.shape(0).size() - 1} ? 1 : 0;
        }
        const bool normalises = op == "LayerNormalization" || op == "RMSNormalization";
        const bool isRowWise = normalises ? view.axisOr(-1) + 1 == view.shape(0).size() : elementwise.contains(op);
        return isRowWise ? view.node.inputs.size() : 0;
    }

    void findPrunedNodes() {
        const Uses uses(graph_);
        for (NodeId id = gather_; id-- > 0;) {
            const Node& node = graph_.nodes[id];
            const ValueId result = node.outputs.front();
            const Value& value = graph_.values[result];
            const auto wantsOneRow = [&](NodeId reader) { return reader == gather_ || pruned_.contains(reader); };
            // Where an open size may be 1, the operand may be broadcast in some calls.
            const auto hasSameRows = [&](ValueId input) { return !hasRows(input) || rowsOf(input) == rowsOf(result); };
            if (!uses.readers(result).empty() && std::ranges::all_of(uses.readers(result), wantsOneRow) &&
                !uses.isNeeded(node, 1) && !value.isKnown() && value.whyUnknown.empty() &&
                value.type == ElementType::F32 && hasRows(result)) {
                const auto inputs = std::span(node.inputs).first(rowWiseInputsOf(viewOf(id)));
                if (!inputs.empty() && std::ranges::all_of(inputs, hasSameRows)) {
                    pruned_.emplace(id, inputs.size());
                }
            }
        }
    }

    Size& rowsOf(ValueId id) const {
        return *(graph_.values[id].shape.value().end() - static_cast<std::ptrdiff_t>(fromEnd_));
    }

    /// A new value like that one. The file's name would promise all rows.
    ValueId withOneRow(ValueId id) const {
        const ValueId row = graph_.addValue(graph_.values[id].name + " (one row)");
        graph_.values[row].type = graph_.values[id].type;
        graph_.values[row].shape = graph_.values[id].shape;
        rowsOf(row) = 1;
        return row;
    }

    ValueId index(const Integers& shape, std::int64_t position) const {
        const ValueId id = graph_.addValue("row");
        const TensorType type{ElementType::I64, shape};
        graph_.values[id].store({type, "row", tensorOf(type, Integers{position}).bytes});
        return id;
    }

    /// A Gather that keeps the axis.
    Node rowOf(ValueId id) const {
        Node node = graph_.nodes[gather_];
        node.inputs = {id, index({1}, row_)};
        node.outputs = {withOneRow(id)};
        node.attributes["axis"] = -static_cast<std::int64_t>(fromEnd_);
        return node;
    }

    /// The whole nodes stay beside their copies, unused, since a Shape may ask for the sizes of their results.
    void rewrite() const {
        std::vector<Node> nodes;
        std::map<ValueId, ValueId> rows;
        for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
            Node node = graph_.nodes[id];
            if (id == gather_) {
                node.inputs = {rows.at(node.inputs[0]),
                               index(fixedSizes(graph_.values[node.inputs[1]].shape.value()), 0)};
            } else if (pruned_.contains(id)) {
                nodes.push_back(node);
                for (ValueId& input : std::span(node.inputs).first(pruned_.at(id))) {
                    if (hasRows(input) && !rows.contains(input)) {
                        rows[input] = nodes.emplace_back(rowOf(input)).outputs.front();
                    }
                    input = hasRows(input) ? rows.at(input) : input;
                }
                const ValueId whole = node.outputs.front();
                node.outputs = {rows[whole] = withOneRow(whole)};
            }
            nodes.push_back(std::move(node));
        }
        setNodes(graph_, std::move(nodes));
    }

    Graph& graph_;
    const NodeId gather_;
    Constants constants_;
    /// The axis of the rows, where 1 is the last, and the one that is taken.
    std::size_t fromEnd_ = 0;
    std::int64_t row_ = 0;
    /// The nodes that compute only that row, each with its rowWiseInputsOf.
    std::map<NodeId, std::size_t> pruned_;
};

} // namespace

void pruneRows(Model& model) {
    Graph& graph = model.graph;
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
        const Node& node = graph.nodes[id];
        if (node.op == "Gather" && !graph.isFolded(node) && graph.values[node.outputs.front()].whyUnknown.empty()) {
            ifKnown([&] { return RowPruner(graph, id).prune(); });
        }
    }
}

} // namespace tw::graph
