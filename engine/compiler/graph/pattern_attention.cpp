// From a Softmax, back through masks and scales to one MatMul, and on to another.
#include "engine/base/error.h"
#include "engine/compiler/graph/patterns.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>

namespace tw::graph {
namespace {

bool endsAlike(const Shape& a, const Shape& b) {
    return a.size() >= 2 && b.size() >= 2 && std::equal(a.end() - 2, a.end(), b.end() - 2);
}

/// Whether broadcasting the one to the other repeats nothing.
bool fills(const Shape& shape, const Shape& whole) {
    return std::ranges::equal(shape, whole,
                              [](const Size& own, const Size& size) { return own.most() != 1 || own == size; });
}

class AttentionSeeker {
public:
    AttentionSeeker(const Surroundings& around, NodeId softmax)
        : around_(around), graph_(around.graph), softmax_(softmax) {}

    /// Throws NotKnown.
    std::optional<Layer> find() {
        const NodeView view = around_.viewOf(softmax_);
        const std::size_t rank = view.shape(0).size();
        layer_.nodes = {softmax_};
        if (rank < 2 || view.axisOr(graph_.opset < 13 ? 1 : -1) != rank - 1 || !followScores(view.node.input(0)) ||
            !followShares(view.node.outputs.front())) {
            return std::nullopt;
        }
        const NodeView product = around_.viewOf(layer_.anchor);
        parts_.products = shapeOf(product.node.outputs.front());
        op_.depth = product.shape(0).back().fixed();
        const ValueId queries = withoutScale(product.node.input(0));
        layer_.inputs = {queries, withoutTransposing(withoutScale(product.node.input(1))), values_};
        return describeKernel() ? std::optional(std::move(layer_)) : std::nullopt;
    }

private:
    const Shape& shapeOf(ValueId id) const {
        const Value& value = graph_.values[id];
        if (!value.shape || value.type != ElementType::F32 || !value.whyUnknown.empty() ||
            elementsOf(*value.shape) == 0) {
            throw NotKnown("no tensor of float32");
        }
        return *value.shape;
    }

    /// The node that makes the value for one reader alone.
    NodeId ownProducer(ValueId id, std::string_view op = {}) const {
        const NodeId producer = graph_.values[id].producer;
        const bool isOwn = producer != none && around_.uses.onlyReader(id) != none && !graph_.values[id].isKnown();
        return isOwn && (op.empty() || graph_.nodes[producer].op == op) ? producer : none;
    }

    bool changesNothing(NodeId id) const {
        const Node& node = graph_.nodes[id];
        const bool passes = node.op == "Identity" || node.op == "Cast" || node.op == "CastLike" ||
                            node.op == "Reshape" ||
                            (node.op == "Dropout" && (node.input(2) == none || around_.numberIn(id, 2) == 0));
        return passes && !around_.uses.isNeeded(node, 1) &&
               endsAlike(shapeOf(node.input(0)), shapeOf(node.outputs.front()));
    }

    /// If the node only scales that input, the factor.
    std::optional<double> factorOn(NodeId id, std::size_t input) const {
        const Node& node = graph_.nodes[id];
        const std::optional<double> number = node.inputs.size() == 2 ? around_.numberIn(id, 1 - input) : std::nullopt;
        if (!(number > 0) || (node.op != "Mul" && (node.op != "Div" || input != 0)) ||
            !fills(shapeOf(node.input(input)), shapeOf(node.outputs.front()))) {
            return std::nullopt;
        }
        return node.op == "Mul" ? *number : 1 / *number;
    }

    /// What the node does to the scores, if that input holds them.
    std::optional<ScoreStep> stepOn(NodeId id, std::size_t input) const {
        const Node& node = graph_.nodes[id];
        if (node.op == "Where" && input > 0 && node.inputs.size() == 3) {
            return ScoreStep{input == 1 ? ScoreStep::KeepIf : ScoreStep::KeepUnless, 1, node.input(3 - input),
                             node.input(0)};
        }
        if (node.op == "Add" && node.inputs.size() == 2) {
            return ScoreStep{ScoreStep::Add, 1, node.input(1 - input)};
        }
        const std::optional<double> factor = factorOn(id, input);
        return factor ? std::optional(ScoreStep{ScoreStep::Scale, *factor}) : std::nullopt;
    }

    /// It changes nothing unless it succeeds.
    bool followScores(ValueId scores, int depth = 0) {
        constexpr int deepest = 12;
        const NodeId id = ownProducer(scores);
        if (id == none || depth > deepest) {
            return false;
        }
        const Node& node = graph_.nodes[id];
        bool found = false;
        if (node.op == "MatMul") {
            found = shapeOf(node.input(0)).size() >= 2 && shapeOf(node.input(1)).size() >= 2 &&
                    !graph_.values[node.input(1)].constant;
            layer_.anchor = id;
        }
        for (std::size_t input = 0; !found && input < node.inputs.size(); ++input) {
            found = ifKnown([&] { return followThrough(id, input, depth); });
        }
        if (found) {
            layer_.nodes.push_back(id);
        }
        return found;
    }

    bool followThrough(NodeId id, std::size_t input, int depth) {
        const Node& node = graph_.nodes[id];
        if (changesNothing(id)) {
            return input == 0 && followScores(node.input(0), depth + 1);
        }
        std::optional<ScoreStep> step = stepOn(id, input);
        if (!step || !fills(shapeOf(node.input(input)), shapeOf(node.outputs.front())) ||
            !followScores(node.input(input), depth + 1)) {
            return false;
        }
        step->shape = shapeOf(node.outputs.front());
        parts_.steps.push_back(*step);
        return true;
    }

    /// The Where of Where(IsNaN(shares), 0, shares), if nothing else reads them.
    NodeId guardOf(ValueId shares) const {
        const std::vector<NodeId>& readers = around_.uses.readers(shares);
        if (readers.size() != 2 || std::ranges::count(readers, none) > 0) {
            return none;
        }
        const auto [test, where] = std::ranges::minmax(readers);
        const Node& node = graph_.nodes[where];
        const bool guards = node.op == "Where" && ownProducer(node.input(0), "IsNaN") == test &&
                            node.input(2) == shares && around_.numberIn(where, 1) == 0 &&
                            shapeOf(node.outputs.front()) == shapeOf(shares);
        return guards ? where : none;
    }

    bool followShares(ValueId shares) {
        NodeId id = guardOf(shares);
        if (id != none) {
            op_.zeroesNan = true;
            layer_.nodes.push_back(graph_.values[graph_.nodes[id].input(0)].producer);
        } else {
            id = around_.uses.onlyReader(shares);
            if (id == none || graph_.nodes[id].input(0) != shares ||
                (graph_.nodes[id].op != "MatMul" && !changesNothing(id))) {
                return false;
            }
        }
        layer_.nodes.push_back(id);
        layer_.output = graph_.nodes[id].outputs.front();
        if (graph_.nodes[id].op != "MatMul") {
            return followShares(layer_.output);
        }
        values_ = graph_.nodes[id].input(1);
        op_.valueDepth = shapeOf(values_).back().fixed();
        return shapeOf(values_).size() >= 2 && fills(shapeOf(shares), shapeOf(layer_.output));
    }

    ValueId withoutScale(ValueId operand) {
        const NodeId id = ownProducer(operand);
        for (std::size_t input = 0; id != none && input < 2; ++input) {
            if (const std::optional<double> factor = factorOn(id, input)) {
                scale_ *= *factor;
                layer_.nodes.push_back(id);
                return graph_.nodes[id].input(input);
            }
        }
        return operand;
    }

    /// PyTorch transposes the keys with their samples and heads as one axis, which would cost two copies.
    ValueId withoutTransposing(ValueId keys) {
        std::vector<NodeId> nodes;
        std::vector<ValueId> values = {keys};
        for (const std::string_view op : {"Reshape", "Transpose", "Reshape"}) {
            if (nodes.emplace_back(ownProducer(values.back(), op)) == none) {
                return keys;
            }
            values.push_back(graph_.nodes[nodes.back()].input(0));
        }
        Shape swapped = shapeOf(keys);
        std::swap(swapped.back(), swapped[swapped.size() - 2]);
        if (permutationOf(around_.viewOf(nodes[1])) != Axes{0, 2, 1} || shapeOf(values[3]) != swapped ||
            !endsAlike(shapeOf(values[2]), swapped)) {
            return keys;
        }
        parts_.keysAreRows = true;
        layer_.nodes.insert(layer_.nodes.end(), nodes.begin(), nodes.end());
        return values[3];
    }

    bool describeKernel() {
        for (const ScoreStep& step : parts_.steps) {
            scale_ *= step.factor;
            if (step.kind == ScoreStep::Scale) {
                continue;
            }
            const bool hasReshaped = step.shape.size() != parts_.scores.size() ||
                                     !std::equal(step.shape.begin(), step.shape.end() - 2, parts_.scores.begin());
            if (op_.mask != Mask::None && hasReshaped) {
                return false;
            }
            parts_.scores = step.shape;
            op_.mask = std::max(op_.mask, step.kind == ScoreStep::Add ? Mask::Add : Mask::Select);
            layer_.inputs.insert(layer_.inputs.end(), {step.operand, step.condition});
        }
        std::erase(layer_.inputs, none);
        parts_.scores = op_.mask == Mask::None ? parts_.products : parts_.scores;
        // Exporters write the scale as two rounded roots.
        op_.scale = std::abs(scale_ / op_.usualScale() - 1) < 3e-7 ? op_.usualScale() : static_cast<float>(scale_);
        const Shape sizes = parts_.kernelSizes();
        op_.batch = sizes[0].known().value_or(1);
        op_.heads = sizes[1].known().value_or(1);
        layer_.rows = sizes[2];
        layer_.op.shape = op_;
        layer_.attention = parts_;
        layer_.op = kernelsOf(layer_).back();
        std::ranges::sort(layer_.nodes);
        try {
            validate(layer_.op);
        } catch (const InputError&) {
            return false;
        }
        // A deeper tile of queries would leave the first cache, where a matmul has blocks.
        constexpr std::int64_t deepest = 512;
        return op_.depth <= deepest;
    }

    const Surroundings& around_;
    const Graph& graph_;
    const NodeId softmax_;
    Layer layer_;
    Attention op_;
    AttentionParts parts_;
    ValueId values_ = none;
    double scale_ = 1;
};

} // namespace

std::optional<Layer> attentionAround(const Surroundings& around, NodeId softmax) {
    return ifKnown([&] { return AttentionSeeker(around, softmax).find(); });
}

} // namespace tw::graph
