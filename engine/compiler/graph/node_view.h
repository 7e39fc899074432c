#pragma once

#include "engine/compiler/graph/constants.h"
#include "engine/compiler/graph/view.h"

namespace tw::graph {

/// A node with its operands, as the rules see it. Whatever the file holds, an accessor gives
/// a usable answer, or throws NotKnown, or throws an InputError that names the node.
class NodeView {
public:
    NodeView(const Graph& graph, const Node& node, Constants& constants)
        : graph(graph), node(node), constants_(constants) {}

    const Graph& graph;
    const Node& node;

    /// Of another node of the graph.
    NodeView of(const Node& other) const { return {graph, other, constants_}; }

    bool has(std::size_t input) const { return node.input(input) != none; }
    const Value& value(std::size_t input) const;
    const Shape& shape(std::size_t input, std::size_t leastRank = 0) const;
    const Tensor& constant(std::size_t input) const;
    Integers integers(std::size_t input) const;
    /// Whole numbers that may depend on the open sizes.
    Shape sizes(std::size_t input) const;
    double scalar(std::size_t input) const;

    std::int64_t integer(std::string_view name, std::int64_t fallback) const {
        return node.attributeOr(name, fallback);
    }
    std::string text(std::string_view name, const std::string& fallback) const {
        return node.attributeOr(name, fallback);
    }

    /// A list that is an attribute in early opsets and an input in later ones.
    std::optional<Integers> list(std::string_view attribute, std::size_t input) const;
    std::optional<Shape> sizeList(std::string_view attribute, std::size_t input) const;

    /// Counts a negative axis from the end.
    std::size_t axis(std::int64_t given, std::size_t rank) const;

    /// Distinct axes; all of them if none are given.
    Axes axes(const std::optional<Integers>& given, std::size_t rank) const;

    /// Of the first input: the attribute "axis".
    std::size_t axisOr(std::int64_t fallback) const { return axis(integer("axis", fallback), shape(0).size()); }
    /// By NumPy's rules. An open size stretches only if it is at most 1 in every call.
    Shape broadcast(const Shape& left, const Shape& right) const;

    /// Whether that can hold. Where only a call can tell, it becomes a condition of the graph.
    bool isAtLeast(const Size& size, const Size& least) const;
    bool agree(const Size& a, const Size& b) const;
    bool agree(const Shape& a, const Shape& b) const;
    bool stretchesTo(const Shape& shape, const Shape& whole) const;

    /// The value, if it is from `least` to `most`.
    std::int64_t within(std::string_view what, std::int64_t value, std::int64_t least,
                        std::int64_t most = maxElements) const;

    /// `problem` continues a sentence that starts with the node: "has no input 2".
    [[noreturn]] void conflict(const std::string& problem) const;
    [[noreturn]] void notKnown(const std::string& problem) const;
    void require(bool holds, const char* problem) const;

private:
    bool stretches(const Size& size, const Size& whole) const;

    Constants& constants_;
};

} // namespace tw::graph
