#pragma once

#include "engine/compiler/graph/node_view.h"
#include "engine/trial/operator.h"

// The shapes that each ONNX operator gives.
namespace tw::graph {

/// The shapes of a node's first outputs.
using Shapes = std::vector<Shape>;

using ShapeRule = Shapes (*)(const NodeView&);
using ShapeRules = std::map<std::string_view, ShapeRule>;

ShapeRules arithmeticRules();
ShapeRules movementRules();
ShapeRules spatialRules();

// Operators that expansions make. No file can name them, since the reader makes control characters printable.

constexpr std::string_view diagonalOp = "\tDiagonal";
/// One direction of an RNN, a GRU or an LSTM, with that node's attributes and "reverse". It has three outputs, each
/// without the axis of directions.
constexpr std::string_view recurrenceOp = "\tRecurrence";
/// Its inputs. The first is X times W plus W's bias, [step, sample, gates], and R is [hidden, gates].
enum RecurrenceInput { Projected, RecurrentWeights, RecurrentBias, Lengths, FirstHidden, FirstCell, Peepholes };

/// Null for an operator that is not known, or is expanded into others.
ShapeRule ruleFor(const Node& node);
bool isKnownOperator(const Node& node);

/// Enters one rule for several operators.
template <typename Rules>
void addRule(Rules& rules, typename Rules::mapped_type rule, std::initializer_list<std::string_view> ops) {
    for (const std::string_view op : ops) {
        rules.emplace(op, rule);
    }
}

// Readings of a node's operands that shapes, fusion and lowering share.

/// An attribute with a number for each spatial axis, which is `least` by default.
Integers perAxis(const NodeView& view, std::string_view name, std::size_t count, std::int64_t least);
bool padsToSame(const NodeView& view);

/// A Conv's spatial axes, with auto_pad resolved. An open one has its largest size.
std::vector<ConvAxis> convAxesOf(const NodeView& conv);
std::vector<ConvAxis> poolAxesOf(const NodeView& pool);

/// What a Resize or an Upsample does to one axis.
struct ResizedAxis {
    std::size_t axis = 0;
    std::int64_t size = 0;
    /// The scale is `to` over `from`. The two are kept apart, since their quotient would be rounded.
    double to = 1, from = 1;
    /// Among the axes that the node lists.
    std::size_t position = 0;

    double scale() const { return to / from; }
};
/// Without the open axes, which it must leave as they are.
std::vector<ResizedAxis> resizedAxesOf(const NodeView& resize);

/// A Pad's amounts: before each axis, then after each.
Shape padsOf(const NodeView& pad);

/// What is left of a view of a Pad's input after its negative amounts, which crop.
View croppedOf(const NodeView& pad, View input);

/// For each position along an axis of a Pad's output, the one in the cropped input that it holds. The mode is "edge",
/// "reflect" or "wrap".
Integers paddedPositionsOf(const NodeView& pad, std::size_t axis);

/// A Range's length.
Size countOf(const NodeView& range);

/// The sizes that a Shape gives.
Shape sizesOf(const NodeView& shape);

/// A Clip's least and greatest value, infinite where it has none.
std::pair<double, double> clipBoundsOf(const NodeView& clip);

Axes permutationOf(const NodeView& transpose);
Axes reducedAxesOf(const NodeView& reduction);

// Operators that only change strides: their output as a view of their input. Shape and lowering follow.

View transposeOf(const NodeView& node, const View& input);
View sliceOf(const NodeView& node, const View& input);
View expandOf(const NodeView& node, const View& input);
/// Keeps the first of two "axes", where both have the same index.
View diagonalOf(const NodeView& node, const View& input);
/// With each axis as two: the repeats, which do not advance, and the axis itself.
View tileOf(const NodeView& node, const View& input);

} // namespace tw::graph
