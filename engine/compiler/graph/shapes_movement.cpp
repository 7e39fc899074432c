// Shapes of the operators that make, select or rearrange elements.
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>

namespace tw::graph {
namespace {

Integers requiredList(const NodeView& view, std::string_view attribute, std::size_t input) {
    const auto list = view.list(attribute, input);
    if (!list) {
        view.conflict(concat("lacks its ", attribute));
    }
    return *list;
}

Shapes reshape(const NodeView& view) {
    const Shape& input = view.shape(0);
    Shape shape = view.integers(1);
    const auto refuse = [&] {
        view.conflict(concat("cannot reshape ", textOf(input), " to ", textOf(view.integers(1))));
    };
    std::optional<std::size_t> open;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 0 && view.integer("allowzero", 0) == 0) {
            shape[axis] = axis < input.size() ? input[axis] : -1;
        } else if (shape[axis] == -1 && !open) {
            open = axis;
            shape[axis] = 1;
        }
    }
    if (!isSane(shape) || (open && elementsOf(shape) == 0)) {
        refuse();
    }
    if (open) {
        shape[*open] = elementsOf(input) / elementsOf(shape);
    }
    if (elementsOf(shape) != elementsOf(input)) {
        refuse();
    }
    return {shape};
}

Shapes flatten(const NodeView& view) {
    const std::span input(view.shape(0));
    const std::int64_t given = view.integer("axis", 1);
    const std::size_t axis = given == std::ssize(input) ? input.size() : view.axis(given, input.size());
    return {{elementsOf(input.first(axis)), elementsOf(input.subspan(axis))}};
}

Shapes squeeze(const NodeView& view) {
    Shape shape = view.shape(0);
    std::optional<Integers> axes = view.list("axes", 1);
    if (!axes || axes->empty()) {
        std::erase(shape, 1);
        return {shape};
    }
    for (const std::size_t axis : view.axes(axes, shape.size())) {
        view.require(shape[axis] == 1, "removes an axis whose size is not 1");
        shape[axis] = -1;
    }
    std::erase(shape, -1);
    return {shape};
}

Shapes unsqueeze(const NodeView& view) {
    Shape shape = view.shape(0);
    const Integers given = requiredList(view, "axes", 1);
    view.require(given.size() <= maxRank, "adds too many axes");
    std::vector<std::size_t> axes = view.axes(given, shape.size() + given.size());
    std::sort(axes.begin(), axes.end());
    for (const std::size_t axis : axes) {
        shape.insert(shape.begin() + axis, 1);
    }
    return {shape};
}

Shapes transpose(const NodeView& view) {
    Shape shape;
    for (const std::size_t axis : permutationOf(view)) {
        shape.push_back(view.shape(0)[axis]);
    }
    return {shape};
}

Shapes concatenate(const NodeView& view) {
    Shape shape = view.shape(0);
    const std::size_t axis = view.axis(view.integer("axis", 0), shape.size());
    for (std::size_t input = 1; input < view.node.inputs.size(); ++input) {
        Shape part = view.shape(input, shape.size());
        shape[axis] = view.within("size", shape[axis] + part[axis], 0);
        part[axis] = shape[axis];
        if (part != shape) {
            view.conflict(concat("cannot join ", textOf(view.shape(0)), " and ", textOf(view.shape(input)),
                                 " along axis ", axis));
        }
    }
    return {shape};
}

Shapes splitUp(const NodeView& view) {
    const Shape& input = view.shape(0);
    const std::size_t axis = view.axis(view.integer("axis", 0), input.size());
    const Integers sizes = view.list("split", 1).value_or(Integers());
    const std::int64_t parts = std::ssize(view.node.outputs);
    view.require(sizes.empty() || std::ssize(sizes) == parts, "does not have one size for each output");
    Shapes shapes(parts, input);
    std::int64_t left = input[axis];
    for (std::int64_t part = 0; part < parts; ++part) {
        const std::int64_t size = sizes.empty() ? std::min(left, (input[axis] + parts - 1) / parts) : sizes[part];
        shapes[part][axis] = view.within("part size", size, 0, left);
        left -= size;
    }
    view.require(left == 0, "has parts that do not add up to its input");
    return shapes;
}

Shapes slice(const NodeView& view) {
    Shape shape;
    for (const SliceRange& range : sliceRangesOf(view)) {
        shape.push_back(range.count);
    }
    return {shape};
}

Shapes gather(const NodeView& view) {
    Shape shape = view.shape(0);
    const Shape& indices = view.shape(1);
    const auto place = shape.erase(shape.begin() + view.axis(view.integer("axis", 0), shape.size()));
    shape.insert(place, indices.begin(), indices.end());
    return {shape};
}

Shapes gatherElements(const NodeView& view) {
    return {view.shape(1)};
}

Shapes gatherNd(const NodeView& view) {
    const Shape& data = view.shape(0);
    Shape shape = view.shape(1, 1);
    const std::int64_t batches = view.within("batch_dims", view.integer("batch_dims", 0), 0);
    const std::int64_t indexed = view.within("index length", batches + shape.back(), 0, std::ssize(data));
    shape.pop_back();
    shape.insert(shape.end(), data.begin() + indexed, data.end());
    return {shape};
}

Shapes expand(const NodeView& view) {
    return {view.broadcast(view.shape(0), view.integers(1))};
}

Shapes tile(const NodeView& view) {
    Shape shape = view.shape(0);
    const Integers& repeats = view.integers(1);
    view.require(repeats.size() == shape.size(), "does not have one repeat count for each axis");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] = elementsOf(Shape{shape[axis], view.within("repeat count", repeats[axis], 0)});
    }
    return {shape};
}

Shapes pad(const NodeView& view) {
    Shape shape = view.shape(0);
    const Integers pads = padsOf(view);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] += pads[axis] + pads[shape.size() + axis];
    }
    return {shape};
}

std::int64_t sizeFrom(const NodeView& view, double size) {
    view.require(size <= static_cast<double>(maxElements), "would make an endless tensor");
    return static_cast<std::int64_t>(std::max(size, 0.0));
}

Shapes range(const NodeView& view) {
    double span = view.scalar(1) - view.scalar(0);
    if (!isFloat(view.value(0).type)) {
        // Large integers can lie closer together than doubles do.
        const auto [low, high] = std::minmax(view.integers(0).front(), view.integers(1).front());
        const auto distance = static_cast<double>(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
        span = low == view.integers(0).front() ? distance : -distance;
    }
    return {{sizeFrom(view, std::ceil(span / view.scalar(2)))}};
}

Shapes oneHot(const NodeView& view) {
    Shape shape = view.shape(0);
    const std::size_t axis = view.axis(view.integer("axis", -1), shape.size() + 1);
    shape.insert(shape.begin() + axis, sizeFrom(view, view.scalar(1)));
    return {shape};
}

Shapes constantOfShape(const NodeView& view) {
    return {view.integers(0)};
}

Shapes random(const NodeView& view) {
    return {requiredList(view, "shape", 0)};
}

Shapes shapeOfInput(const NodeView& view) {
    return {Shape(1, std::ssize(sizesOf(view)))};
}

Shapes sizeOfInput(const NodeView& view) {
    view.shape(0);
    return {Shape()};
}

SliceRange clampedRange(std::int64_t start, std::int64_t end, std::int64_t step, std::int64_t size) {
    if (size == 0) {
        return {};
    }
    // A step longer than the axis takes one element, however long it is.
    step = std::clamp(step, -size, size);
    const std::int64_t last = step > 0 ? size : size - 1;
    start = std::clamp<std::int64_t>(start < 0 ? start + size : start, 0, last);
    end = std::clamp<std::int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, last);
    return {start, step, std::max<std::int64_t>(0, (end - start + step + (step > 0 ? -1 : 1)) / step)};
}

} // namespace

std::vector<std::size_t> permutationOf(const NodeView& transpose) {
    const std::size_t rank = transpose.shape(0).size();
    const std::optional<Integers> given = transpose.list("perm", 1);
    std::vector<std::size_t> axes = transpose.axes(given, rank);
    transpose.require(axes.size() == rank, "has a permutation that does not fit its input");
    if (!given) {
        // A Gemm's helper swaps the last two axes only: since opset 29 there can be more.
        std::reverse(transpose.node.helper && rank > 2 ? axes.end() - 2 : axes.begin(), axes.end());
    }
    return axes;
}

std::vector<SliceRange> sliceRangesOf(const NodeView& slice) {
    const Shape& shape = slice.shape(0);
    const Integers starts = requiredList(slice, "starts", 1);
    const Integers ends = requiredList(slice, "ends", 2);
    const Integers steps = slice.list("steps", 4).value_or(Integers(starts.size(), 1));
    const std::optional<Integers> givenAxes = slice.list("axes", 3);
    const auto axes = slice.axes(givenAxes, givenAxes ? shape.size() : std::min(shape.size(), starts.size()));
    slice.require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
                  "has starts, ends, axes and steps of different lengths");
    std::vector<SliceRange> ranges;
    ranges.reserve(shape.size());
    for (const std::int64_t size : shape) {
        ranges.push_back({0, 1, size});
    }
    for (std::size_t index = 0; index < axes.size(); ++index) {
        slice.require(steps[index] != 0, "has a step of 0");
        ranges[axes[index]] = clampedRange(starts[index], ends[index], steps[index], shape[axes[index]]);
    }
    return ranges;
}

Integers padsOf(const NodeView& pad) {
    const std::size_t rank = pad.shape(0).size();
    const Integers given = requiredList(pad, "pads", 1);
    const std::vector<std::size_t> axes = pad.axes(pad.list("axes", 3), rank);
    pad.require(given.size() == 2 * axes.size(), "does not have two pads for each axis");
    Integers pads(2 * rank);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        pads[axes[index]] = pad.within("pad", given[index], -maxElements);
        pads[rank + axes[index]] = pad.within("pad", given[axes.size() + index], -maxElements);
    }
    return pads;
}

std::int64_t paddedFrom(const NodeView& pad, std::int64_t position, std::int64_t size) {
    const std::string mode = pad.text("mode", "");
    if (mode != "edge" && mode != "reflect" && mode != "wrap") {
        pad.notKnown(concat("has the unknown mode '", mode, "'"));
    }
    pad.require(size > 0, "has no elements to pad with");
    if (mode == "edge" || size == 1) {
        return std::clamp<std::int64_t>(position, 0, size - 1);
    }
    const std::int64_t period = mode == "wrap" ? size : 2 * (size - 1);
    const std::int64_t phase = (position % period + period) % period;
    return phase < size ? phase : period - phase;
}

Integers sizesOf(const NodeView& shape) {
    const Shape& sizes = shape.shape(0);
    const std::int64_t rank = std::ssize(sizes);
    const SliceRange range = clampedRange(shape.integer("start", 0), shape.integer("end", rank), 1, rank);
    return {sizes.begin() + range.start, sizes.begin() + range.start + range.count};
}

ShapeRules movementShapes() {
    return {{"Concat", concatenate},
            {"ConstantOfShape", constantOfShape},
            {"Expand", expand},
            {"Flatten", flatten},
            {"Gather", gather},
            {"GatherElements", gatherElements},
            {"GatherND", gatherNd},
            {"OneHot", oneHot},
            {"Pad", pad},
            {"RandomNormal", random},
            {"RandomUniform", random},
            {"Range", range},
            {"Reshape", reshape},
            {"Shape", shapeOfInput},
            {"Size", sizeOfInput},
            {"Slice", slice},
            {"Split", splitUp},
            {"Squeeze", squeeze},
            {"Tile", tile},
            {"Transpose", transpose},
            {"Unsqueeze", unsqueeze}};
}

} // namespace tw::graph
