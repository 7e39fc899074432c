#pragma once

#include "engine/compiler/graph/node_view.h"
#include "engine/trial/operator.h"

// What is known about each ONNX operator. To support another, add it to one of these tables.
namespace tw::graph {

/// The shapes of a node's first outputs.
using Shapes = std::vector<Shape>;
using ShapeRule = Shapes (*)(const NodeView&);
using ShapeRules = std::map<std::string_view, ShapeRule>;

ShapeRules arithmeticShapes();
ShapeRules movementShapes();
ShapeRules spatialShapes();

/// The elements of one output of a node whose shape rule has passed. The caller sets the result's shape.
using FoldRule = Tensor (*)(const NodeView&, const Value& output);
using FoldRules = std::map<std::string_view, FoldRule>;

FoldRules arithmeticFolds();
FoldRules movementFolds();

/// Enters one rule for several operators.
template <typename Rules>
void addRule(Rules& rules, typename Rules::mapped_type rule, std::initializer_list<std::string_view> ops) {
    for (const std::string_view op : ops) {
        rules.emplace(op, rule);
    }
}

// Readings of a node's operands that shapes, folding and fusion share.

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

/// For a Pad that repeats its input: the position inside an axis that stands for one that may be outside.
std::int64_t paddedFrom(const NodeView& pad, std::int64_t position, std::int64_t size);

/// A Clip's least and greatest value, infinite where it has none.
std::pair<double, double> clipBoundsOf(const NodeView& clip);

/// What a Slice takes from one axis.
struct SliceRange {
    std::int64_t start = 0, step = 1, count = 0;
};
std::vector<SliceRange> sliceRangesOf(const NodeView& slice);

std::vector<std::size_t> permutationOf(const NodeView& transpose);
std::vector<std::size_t> reducedAxesOf(const NodeView& reduction);

/// The sizes that a Shape node gives.
Integers sizesOf(const NodeView& shape);

} // namespace tw::graph
