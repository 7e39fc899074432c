// Shapes of the operators that make, select or rearrange elements.
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tw::graph {
namespace {

Shape requiredSizes(const NodeView& view, std::string_view attribute, std::size_t input) {
    const auto list = view.sizeList(attribute, input);
    if (!list) {
        view.conflict(concat("lacks its ", attribute));
    }
    return *list;
}

template <View (*move)(const NodeView&, const View&)>
Shapes byStrides(const NodeView& view) {
    return {move(view, viewOf(view.shape(0))).shape};
}

Shapes sameShape(const NodeView& view) {
    return {view.shape(0)};
}

Shapes reshape(const NodeView& view) {
    const Shape& input = view.shape(0);
    Shape shape = view.sizes(1);
    const auto refuse = [&] { view.conflict(concat("cannot reshape ", textOf(input), " to ", textOf(view.sizes(1)))); };
    std::optional<std::size_t> inferred;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 0 && view.integer("allowzero", 0) == 0) {
            shape[axis] = axis < input.size() ? input[axis] : -1;
        } else if (shape[axis] == -1 && !inferred) {
            inferred = axis;
            shape[axis] = 1;
        }
    }
    if (!isSane(largestSizes(shape)) || (inferred && elementsOf(shape) == 0)) {
        refuse();
    }
    if (inferred) {
        shape[*inferred] = elementsOf(input) / elementsOf(shape);
    }
    if (!view.agree(elementsOf(shape), elementsOf(input))) {
        refuse();
    }
    return {shape};
}

Shapes flatten(const NodeView& view) {
    const std::span input(view.shape(0));
    const std::int64_t given = view.integer("axis", 1);
    const std::size_t axis = given == std::ssize(input) ? input.size() : view.axis(given, input.size());
    return {Shape{elementsOf(input.first(axis)), elementsOf(input.subspan(axis))}};
}

Shapes squeeze(const NodeView& view) {
    Shape shape = view.shape(0);
    std::optional<Integers> axes = view.list("axes", 1);
    if (!axes || axes->empty()) {
        std::erase_if(shape, [](const Size& size) { return size.least() <= 1 && size.fixed() == 1; });
        return {shape};
    }
    for (const std::size_t axis : view.axes(axes, shape.size())) {
        view.require(view.agree(shape[axis], 1), "removes an axis whose size is not 1");
        shape[axis] = -1;
    }
    std::erase(shape, Size(-1));
    return {shape};
}

Shapes unsqueeze(const NodeView& view) {
    Shape shape = view.shape(0);
    const Integers given = fixedSizes(requiredSizes(view, "axes", 1));
    view.require(given.size() <= maxRank, "adds too many axes");
    Axes axes = view.axes(given, shape.size() + given.size());
    std::sort(axes.begin(), axes.end());
    for (const std::size_t axis : axes) {
        shape.insert(shape.begin() + axis, 1);
    }
    return {shape};
}

Shapes concatenate(const NodeView& view) {
    Shape shape = view.shape(0);
    const std::size_t axis = view.axisOr(0);
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        Shape part = view.shape(input, shape.size());
        part[axis] = shape[axis] = shape[axis] + part[axis];
        view.within("size", shape[axis].most(), 0);
        if (!view.agree(part, shape)) {
            view.conflict(concat("cannot join ", textOf(view.shape(0)), " and ", textOf(view.shape(input)),
                                 " along axis ", axis));
        }
    }
    return {shape};
}

Shapes splitUp(const NodeView& view) {
    const Shape& input = view.shape(0);
    const std::size_t axis = view.axisOr(0);
    const Shape sizes = view.sizeList("split", 1).value_or(Shape());
    const std::int64_t parts = std::ssize(view.node.outputs);
    view.require(sizes.empty() || std::ssize(sizes) == parts, "does not have one size for each output");
    Shapes shapes(parts, input);
    Size left = input[axis];
    for (std::int64_t part = 0; part < parts; ++part) {
        const Size even = exactQuotient(input[axis], parts).value_or((input[axis] + (parts - 1)) / parts);
        shapes[part][axis] = sizes.empty() ? min(left, even) : sizes[part];
        view.within("part size", shapes[part][axis].most(), 0);
        left = left - shapes[part][axis];
    }
    view.require(view.agree(left, 0), "has parts that do not add up to its input");
    return shapes;
}

Shapes gather(const NodeView& view) {
    Shape shape = view.shape(0);
    const Shape& indices = view.shape(1);
    const auto place = shape.erase(shape.begin() + view.axisOr(0));
    shape.insert(place, indices.begin(), indices.end());
    return {shape};
}

Shapes gatherElements(const NodeView& view) {
    return {view.shape(1)};
}

Shapes gatherNd(const NodeView& view) {
    const Shape& data = view.shape(0);
    Shape shape = view.shape(1, 1);
    const std::int64_t batches = view.within("batch_dims", view.integer("batch_dims", 0), 0, std::ssize(shape) - 1);
    const std::int64_t indexed = view.within("index length", batches + shape.back().fixed(), 0, std::ssize(data));
    shape.pop_back();
    shape.insert(shape.end(), data.begin() + indexed, data.end());
    return {shape};
}

Shapes tile(const NodeView& view) {
    Shape shape = view.shape(0);
    const Shape repeats = view.sizes(1);
    view.require(repeats.size() == shape.size(), "does not have one repeat count for each axis");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        view.require(view.isAtLeast(repeats[axis], 0), "has a negative repeat count");
        shape[axis] = elementsOf(Shape{shape[axis], repeats[axis]});
    }
    return {shape};
}

Shapes pad(const NodeView& view) {
    Shape shape = view.shape(0);
    const Shape pads = padsOf(view);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] = shape[axis] + pads[axis] + pads[shape.size() + axis];
    }
    return {shape};
}

std::int64_t sizeFrom(const NodeView& view, double size) {
    view.require(size <= static_cast<double>(maxElements), "would make an endless tensor");
    return static_cast<std::int64_t>(std::max(size, 0.0));
}

Shapes range(const NodeView& view) {
    return {Shape(1, countOf(view))};
}

Shapes oneHot(const NodeView& view) {
    Shape shape = view.shape(0);
    const std::size_t axis = view.axis(view.integer("axis", -1), shape.size() + 1);
    shape.insert(shape.begin() + axis, sizeFrom(view, view.scalar(1)));
    return {shape};
}

Shapes constantOfShape(const NodeView& view) {
    return {view.sizes(0)};
}

Shapes random(const NodeView& view) {
    return {requiredSizes(view, "shape", 0)};
}

Shapes sizeOfInput(const NodeView& view) {
    view.shape(0);
    return {Shape()};
}

Shapes shapeOfInput(const NodeView& view) {
    return {Shape(1, std::ssize(sizesOf(view)))};
}

struct SliceRange {
    Size start = 0, count = 0;
    std::int64_t step = 1;
};

/// How many steps it takes to reach or pass the end.
Size stepsBetween(const Size& start, const Size& end, std::int64_t step) {
    return (max(step > 0 ? end - start : start - end, 0) + (std::abs(step) - 1)) / std::abs(step);
}

SliceRange clampedRange(const Size& start, const Size& end, std::int64_t step, const Size& size) {
    if (size == 0) {
        return {};
    }
    // A step longer than the axis takes one element, however long it is.
    step = std::clamp(step, -size.most(), size.most());
    const auto inside = [&](const Size& given, std::int64_t first) {
        const Size near = min(max(given, -size.most() - 1), size.most());
        const Size place = given.least() >= size.most() ? size : near + size * isLess(near, 0);
        return min(max(place, first), step > 0 ? size : size - 1);
    };
    const Size first = inside(start, 0);
    return {first, stepsBetween(first, inside(end, step > 0 ? 0 : -1), step), step};
}

/// A Range's start, limit or delta, where one of them is open.
Size wholeOperand(const NodeView& range, std::size_t input) {
    if (range.value(input).sizes || !isFloat(range.value(input).type)) {
        range.require(range.sizes(input).size() == 1, "gets a list where it needs one number");
        return range.sizes(input).front();
    }
    const double number = range.scalar(input);
    if (number != std::floor(number) || std::abs(number) > 0x1p24) {
        throw NotFixed("counts up to an open size in fractions; give that size one value");
    }
    return static_cast<std::int64_t>(number);
}

} // namespace

Size countOf(const NodeView& range) {
    if (range.value(0).sizes || range.value(1).sizes) {
        const std::int64_t step = range.within("step", wholeOperand(range, 2).fixed(), -maxElements);
        range.require(step != 0, "has a step of 0");
        return stepsBetween(wholeOperand(range, 0), wholeOperand(range, 1), step);
    }
    double span = range.scalar(1) - range.scalar(0);
    if (!isFloat(range.value(0).type)) {
        // Large integers can lie closer together than doubles do.
        const auto [low, high] = std::minmax({range.integers(0).front(), range.integers(1).front()});
        const auto distance = static_cast<double>(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
        span = low == range.integers(0).front() ? distance : -distance;
    }
    return sizeFrom(range, std::ceil(span / range.scalar(2)));
}

Shape sizesOf(const NodeView& shape) {
    const Shape& sizes = shape.shape(0);
    const std::int64_t rank = std::ssize(sizes);
    const SliceRange range = clampedRange(shape.integer("start", 0), shape.integer("end", rank), 1, rank);
    return {sizes.begin() + range.start.fixed(), sizes.begin() + (range.start + range.count).fixed()};
}

Axes permutationOf(const NodeView& transpose) {
    const std::size_t rank = transpose.shape(0).size();
    const std::optional<Integers> given = transpose.list("perm", 1);
    Axes axes = transpose.axes(given, rank);
    transpose.require(axes.size() == rank, "has a permutation that does not fit its input");
    if (!given) {
        std::ranges::reverse(axes);
    }
    return axes;
}

View transposeOf(const NodeView& node, const View& input) {
    return transposed(input, permutationOf(node));
}

View expandOf(const NodeView& node, const View& input) {
    return broadcastTo(input, node.broadcast(input.shape, node.sizes(1)));
}

View diagonalOf(const NodeView& node, const View& input) {
    const Axes axes = node.axes(node.list("axes", 1), input.shape.size());
    node.require(node.agree(input.shape[axes[0]], input.shape[axes[1]]), "takes the diagonal of unequal axes");
    View diagonal = input;
    diagonal.strides[axes[0]] = input.strides[axes[0]] + input.strides[axes[1]];
    diagonal.shape.erase(diagonal.shape.begin() + axes[1]);
    diagonal.strides.erase(diagonal.strides.begin() + axes[1]);
    return diagonal;
}

View tileOf(const NodeView& node, const View& input) {
    const Shape repeats = node.sizes(1);
    View repeated{input.buffer, {}, {}, input.offset, input.type};
    for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
        repeated.shape.insert(repeated.shape.end(), {repeats[axis], input.shape[axis]});
        repeated.strides.insert(repeated.strides.end(), {0, input.strides[axis]});
    }
    return repeated;
}

View sliceOf(const NodeView& node, const View& input) {
    const Shape& shape = node.shape(0);
    const Shape starts = requiredSizes(node, "starts", 1);
    const Shape ends = requiredSizes(node, "ends", 2);
    const Integers steps = node.list("steps", 4).value_or(Integers(starts.size(), 1));
    const std::optional<Integers> givenAxes = node.list("axes", 3);
    const auto axes = node.axes(givenAxes, givenAxes ? shape.size() : std::min(shape.size(), starts.size()));
    node.require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
                 "has starts, ends, axes and steps of different lengths");
    View part = input;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        node.require(steps[index] != 0, "has a step of 0");
        const SliceRange range = clampedRange(starts[index], ends[index], steps[index], shape[axes[index]]);
        part = sliced(part, axes[index], range.start, range.count, range.step);
    }
    return part;
}

Shape padsOf(const NodeView& pad) {
    const std::size_t rank = pad.shape(0).size();
    const Shape given = requiredSizes(pad, "pads", 1);
    const Axes axes = pad.axes(pad.list("axes", 3), rank);
    pad.require(given.size() == 2 * axes.size(), "does not have two pads for each axis");
    Shape pads(2 * rank);
    for (std::size_t index = 0; index < given.size(); ++index) {
        pad.within("pad", given[index].most(), -maxElements);
        pads[index / axes.size() * rank + axes[index % axes.size()]] = given[index];
    }
    return pads;
}

View croppedOf(const NodeView& pad, View input) {
    const Shape pads = padsOf(pad);
    const std::size_t rank = input.shape.size();
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const Size start = max(0, -pads[axis]);
        input = sliced(input, axis, start, max(input.shape[axis] - start + min(0, pads[rank + axis]), 0));
    }
    return input;
}

Integers paddedPositionsOf(const NodeView& pad, std::size_t axis) {
    const std::string mode = pad.text("mode", "constant");
    const std::int64_t size = croppedOf(pad, viewOf(pad.shape(0))).shape[axis].fixed();
    pad.require(size > 0, "has no elements to pad with");
    const std::int64_t period = mode == "wrap" ? size : 2 * (size - 1);
    Integers positions(pad.graph.values[pad.node.outputs.front()].shape->at(axis).fixed());
    std::iota(positions.begin(), positions.end(), -std::max<std::int64_t>(0, padsOf(pad)[axis].fixed()));
    for (std::int64_t& position : positions) {
        if (mode == "edge" || size == 1) {
            position = std::clamp<std::int64_t>(position, 0, size - 1);
        } else {
            const std::int64_t phase = (position % period + period) % period;
            position = phase < size ? phase : period - phase;
        }
    }
    return positions;
}

ShapeRules movementRules() {
    return {{"Concat", concatenate},
            {"ConstantOfShape", constantOfShape},
            {diagonalOp, byStrides<diagonalOf>},
            {"Expand", byStrides<expandOf>},
            {"Flatten", flatten},
            {"Gather", gather},
            {"GatherElements", gatherElements},
            {"GatherND", gatherNd},
            {"Identity", sameShape},
            {"OneHot", oneHot},
            {"Pad", pad},
            {"RandomNormal", random},
            {"RandomUniform", random},
            {"Range", range},
            {"Reshape", reshape},
            {"ScatterND", sameShape},
            {"Shape", shapeOfInput},
            {"Size", sizeOfInput},
            {"Slice", byStrides<sliceOf>},
            {"Split", splitUp},
            {"Squeeze", squeeze},
            {"Tile", tile},
            {"Transpose", byStrides<transposeOf>},
            {"Unsqueeze", unsqueeze}};
}

} // namespace tw::graph
