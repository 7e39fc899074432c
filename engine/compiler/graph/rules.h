#pragma once

#include "engine/compiler/graph/node_view.h"
#include "engine/trial/operator.h"

// What is known about each ONNX operator. To support another, add it to one of these tables.
namespace tw::graph {

/// The shapes of a node's first outputs.
using Shapes = std::vector<Shape>;

/// The elements of one output of a node whose shapes have been worked out. The caller sets the result's shape.
using FoldRule = Tensor (*)(const NodeView&, const Value& output);

struct OperatorRule {
    Shapes (*shapes)(const NodeView&) = nullptr;
    FoldRule fold = nullptr;
};
using OperatorRules = std::map<std::string_view, OperatorRule>;

OperatorRules arithmeticRules();
OperatorRules movementRules();
OperatorRules spatialRules();

/// Null for an operator that is not known.
const OperatorRule* ruleFor(const Node& node);

/// For arithmeticRules. Null for an operator that cannot be folded.
FoldRule arithmeticFoldOf(std::string_view op);

/// Appends the value in the tensor's type. An integer type cuts the fraction off. Throws NotKnown if it cannot hold it.
void append(const NodeView& view, Tensor& tensor, double value);

/// Enters one rule for several operators.
template <typename Rules>
void addRule(Rules& rules, typename Rules::mapped_type rule, std::initializer_list<std::string_view> ops) {
    for (const std::string_view op : ops) {
        rules.emplace(op, rule);
    }
}

// Readings of a node's operands that shapes, folding, fusion and lowering share.

/// A Conv's spatial axes, with auto_pad resolved.
std::vector<ConvAxis> convAxesOf(const NodeView& conv);
std::vector<ConvAxis> poolAxesOf(const NodeView& pool);

/// What a Resize or an Upsample does to one axis.
struct ResizedAxis {
    std::size_t axis = 0;
    std::int64_t size = 0;
    /// The scale is `to` over `from`. The two are kept apart, since their quotient would be rounded.
    double to = 1, from = 1;

    double scale() const { return to / from; }
};
std::vector<ResizedAxis> resizedAxesOf(const NodeView& resize);

/// A Pad's amounts: before each axis, then after each.
Integers padsOf(const NodeView& pad);

/// What is left of a view of a Pad's input after its negative amounts, which crop.
View croppedOf(const NodeView& pad, View input);

/// For each position along an axis of a Pad's output, the one in the cropped input that it holds, or -1 for the fill.
Integers paddedPositionsOf(const NodeView& pad, std::size_t axis);

/// A Gather's indices, counted from the start.
Integers gatheredPositionsOf(const NodeView& gather);

/// A Clip's least and greatest value, infinite where it has none.
std::pair<double, double> clipBoundsOf(const NodeView& clip);

Axes permutationOf(const NodeView& transpose);
Axes reducedAxesOf(const NodeView& reduction);

// Operators that only change strides: their output as a view of their input. Shape, folding and lowering follow.

View transposeOf(const NodeView& node, const View& input);
View sliceOf(const NodeView& node, const View& input);
View expandOf(const NodeView& node, const View& input);
/// With each axis as two: the repeats, which do not advance, and the axis itself.
View tileOf(const NodeView& node, const View& input);

} // namespace tw::graph
