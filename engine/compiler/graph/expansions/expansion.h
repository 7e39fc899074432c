#pragma once

#include "engine/compiler/graph/rules.h"

#include <functional>

// Operators that are written in terms of others. Folding, fusion and the tasks then serve them as they serve those.
namespace tw::graph {

/// Writes the nodes that take one node's place. Each has its shape as soon as it is added.
class Expansion {
public:
    Expansion(Graph& graph, const NodeView& view, std::function<void(Node)> addNode)
        : view(view), graph_(graph), addNode_(std::move(addNode)) {}

    /// Of the node that is replaced.
    const NodeView& view;

    /// Throws if it is absent, or has no shape or too few axes.
    ValueId input(std::size_t index, std::size_t leastRank = 0) const;
    ValueId optionalInput(std::size_t index) const { return view.has(index) ? input(index) : none; }
    /// Throws NotKnown.
    const Shape& shape(ValueId id) const;
    ElementType type(ValueId id) const { return graph_.values[id].type; }

    ValueId add(std::string_view op, std::vector<ValueId> inputs, Attributes attributes = {});
    std::vector<ValueId> add(std::string_view op, std::vector<ValueId> inputs, Attributes attributes,
                             std::size_t outputs);

    /// Constants: a list or one number of int64, and one number of another value's type.
    ValueId sizes(const Shape& sizes);
    ValueId size(const Size& size);
    ValueId real(double number, ValueId like);

    /// The bytes of a stored constant, read as another tensor.
    ValueId reread(ValueId id, const TensorType& type, bool inNibbles);

    /// These add no node where they would change nothing.
    ValueId reshape(ValueId id, const Shape& shape);
    ValueId transpose(ValueId id, const Integers& permutation);
    ValueId slice(ValueId id, std::int64_t axis, const Size& start, const Size& end, std::int64_t step = 1);
    /// With zeros, before each axis and then after each. Negative amounts crop.
    ValueId pad(ValueId id, const Shape& amounts);
    ValueId concatenate(const std::vector<ValueId>& parts, std::int64_t axis);
    ValueId swapLastAxes(ValueId id);

    bool wants(std::size_t output) const;
    void setOutput(ValueId id, std::size_t output = 0);
    /// Defines the node's own outputs. Until then a rule may throw, and leaves only nodes that nothing reads.
    void finish();

private:
    ValueId newValue(std::string_view role);
    ValueId wholeNumbers(const Shape& sizes, const Integers& shape);

    Graph& graph_;
    std::function<void(Node)> addNode_;
    std::map<std::size_t, ValueId> outputs_;
};

using ExpansionRule = void (*)(Expansion&);

/// The operators that are always expanded.
const std::map<std::string_view, ExpansionRule>& expansionRules();

/// Null if the node stays. Throws NotKnown.
ExpansionRule expansionFor(const NodeView& view);

void expandAttention(Expansion& e);
void expandRotaryEmbedding(Expansion& e);
void expandGemm(Expansion& e);
void expandEinsum(Expansion& e);
void expandConvTranspose(Expansion& e);
/// Moves a Conv's first spatial axis into its batch, and that axis' taps into its channels.
void unfoldConv(Expansion& e);
void expandRecurrent(Expansion& e);
/// Each is its float operator between DequantizeLinear and QuantizeLinear, from which fusion makes an integer kernel.
std::map<std::string_view, ExpansionRule> quantisedRules();
/// Reads a DequantizeLinear's 4-bit constants as bytes.
void widenNibbles(Expansion& e);
/// Whether a MaxPool can work on the bytes that its input is dequantised from, and the rule that makes it do so.
bool canPoolBytes(const NodeView& pool);
void poolBytes(Expansion& e);

} // namespace tw::graph
