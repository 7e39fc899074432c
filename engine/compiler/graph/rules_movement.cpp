// Shapes and folding of the operators that make, select or rearrange elements.
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tw::graph {
namespace {

Integers requiredList(const NodeView& view, std::string_view attribute, std::size_t input) {
    const auto list = view.list(attribute, input);
    if (!list) {
        view.conflict(concat("lacks its ", attribute));
    }
    return *list;
}

template <View (*move)(const NodeView&, const View&)>
constexpr OperatorRule byStrides = {
    [](const NodeView& view) { return Shapes{move(view, viewOf(view.shape(0))).shape}; },
    [](const NodeView& view, const Value& /*output*/) {
        return gathered(view.constant(0), move(view, viewOf(view.shape(0))));
    }};

/// The elements at those positions along one axis. A position of -1 gives the fill.
Tensor taken(const Tensor& source, std::size_t axis, const Integers& positions, const Tensor& fill = {}) {
    Tensor result{TensorType(source)};
    result.shape[axis] = std::ssize(positions);
    const std::span shape(source.shape);
    const std::size_t run = elementsOf(shape.subspan(axis + 1)) * bytesOf(source.type);
    for (std::int64_t row = 0; row < elementsOf(shape.first(axis)); ++row) {
        for (const std::int64_t position : positions) {
            if (position >= 0) {
                result.bytes.append(source.bytes, (row * shape[axis] + position) * run, run);
            }
            for (std::size_t filled = 0; position < 0 && filled < run; filled += fill.bytes.size()) {
                result.bytes += fill.bytes;
            }
        }
    }
    return result;
}

std::int64_t fromStart(const NodeView& view, std::int64_t index, std::int64_t size) {
    return (view.within("index", index, -size, size - 1) + size) % size;
}

Tensor sameElements(const NodeView& view, const Value& /*output*/) {
    return view.constant(0);
}

Shapes sameShape(const NodeView& view) {
    return {view.shape(0)};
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
        shape[axis] = view.within("size", shape[axis] + part[axis], 0);
        part[axis] = shape[axis];
        if (part != shape) {
            view.conflict(concat("cannot join ", textOf(view.shape(0)), " and ", textOf(view.shape(input)),
                                 " along axis ", axis));
        }
    }
    return {shape};
}

Tensor foldConcatenate(const NodeView& view, const Value& output) {
    const std::int64_t rows = elementsOf(std::span(*output.shape).first(view.axisOr(0)));
    std::vector<std::string_view> parts;
    for (std::size_t input = 0; input < view.node.inputs.size(); ++input) {
        view.require(view.value(input).type == output.type, "joins tensors of different types");
        parts.emplace_back(view.constant(input).bytes);
    }
    std::erase(parts, std::string_view());
    Tensor result{{output.type}};
    for (std::int64_t row = 0; row < rows; ++row) {
        for (const std::string_view part : parts) {
            result.bytes += part.substr(part.size() / rows * row, part.size() / rows);
        }
    }
    return result;
}

Shapes splitUp(const NodeView& view) {
    const Shape& input = view.shape(0);
    const std::size_t axis = view.axisOr(0);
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

Tensor foldSplit(const NodeView& view, const Value& output) {
    const std::size_t axis = view.axisOr(0);
    std::int64_t start = 0;
    for (const ValueId id : view.node.outputs) {
        view.require(id != none, "has an output without a name");
        if (&view.graph.values[id] == &output) {
            break;
        }
        start += view.graph.values[id].shape->at(axis);
    }
    return gathered(view.constant(0), sliced(viewOf(view.shape(0)), axis, start, output.shape->at(axis)));
}

Shapes gather(const NodeView& view) {
    Shape shape = view.shape(0);
    const Shape& indices = view.shape(1);
    const auto place = shape.erase(shape.begin() + view.axisOr(0));
    shape.insert(place, indices.begin(), indices.end());
    return {shape};
}

Tensor foldGather(const NodeView& view, const Value& /*output*/) {
    return taken(view.constant(0), view.axisOr(0), gatheredPositionsOf(view));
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

Shapes tile(const NodeView& view) {
    Shape shape = view.shape(0);
    const Integers repeats = view.integers(1);
    view.require(repeats.size() == shape.size(), "does not have one repeat count for each axis");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] = elementsOf(Shape{shape[axis], view.within("repeat count", repeats[axis], 0)});
    }
    return {shape};
}

Tensor foldScatterNd(const NodeView& view, const Value& output) {
    if (view.text("reduction", "none") != "none") {
        view.notKnown("combines its updates with its data");
    }
    Tensor result = view.constant(0);
    const Tensor& updates = view.constant(2);
    const Integers indices = view.integers(1);
    const auto depth =
        static_cast<std::size_t>(view.within("index length", view.shape(1, 1).back(), 1, std::ssize(result.shape)));
    const std::int64_t length = elementsOf(std::span(result.shape).subspan(depth));
    const auto runs = static_cast<std::int64_t>(indices.size() / depth);
    view.require(updates.type == output.type && std::ssize(updates) == elementsOf(Shape{runs, length}),
                 "has updates that do not fit its indices");
    for (std::int64_t run = 0; run < runs; ++run) {
        std::int64_t place = 0;
        for (std::size_t axis = 0; axis < depth; ++axis) {
            const std::int64_t size = result.shape[axis];
            place = place * size + fromStart(view, indices[run * depth + axis], size);
        }
        const std::size_t bytes = length * bytesOf(result.type);
        result.bytes.replace(place * bytes, bytes, updates.bytes, run * bytes, bytes);
    }
    return result;
}

Shapes pad(const NodeView& view) {
    Shape shape = view.shape(0);
    const Integers pads = padsOf(view);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        shape[axis] += pads[axis] + pads[shape.size() + axis];
    }
    return {shape};
}

Tensor foldPad(const NodeView& view, const Value& output) {
    Tensor fill{{output.type}};
    if (view.has(2) && elementsOf(view.shape(2)) > 0) {
        view.require(view.value(2).type == output.type, "fills with another type than its input's");
        fill = gathered(view.constant(2), {});
    } else {
        append(view, fill, isFloat(output.type) ? view.node.attributeOr("value", 0.0F) : 0.0F);
    }
    Tensor result = gathered(view.constant(0), croppedOf(view, viewOf(view.shape(0))));
    for (std::size_t axis = 0; axis < result.shape.size(); ++axis) {
        result = taken(result, axis, paddedPositionsOf(view, axis), fill);
    }
    return result;
}

std::int64_t sizeFrom(const NodeView& view, double size) {
    view.require(size <= static_cast<double>(maxElements), "would make an endless tensor");
    return static_cast<std::int64_t>(std::max(size, 0.0));
}

Shapes range(const NodeView& view) {
    double span = view.scalar(1) - view.scalar(0);
    if (!isFloat(view.value(0).type)) {
        // Large integers can lie closer together than doubles do.
        const auto [low, high] = std::minmax({view.integers(0).front(), view.integers(1).front()});
        const auto distance = static_cast<double>(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
        span = low == view.integers(0).front() ? distance : -distance;
    }
    return {{sizeFrom(view, std::ceil(span / view.scalar(2)))}};
}

Tensor foldRange(const NodeView& view, const Value& output) {
    Tensor result{{output.type}};
    for (std::int64_t index = 0; index < output.shape->front(); ++index) {
        if (isFloat(output.type)) {
            append(view, result, view.scalar(0) + static_cast<double>(index) * view.scalar(2));
        } else {
            result.appendBits(view.integers(0).front() + static_cast<std::uint64_t>(index) * view.integers(2).front());
        }
    }
    return result;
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

Tensor foldConstantOfShape(const NodeView& view, const Value& output) {
    const auto* given = view.node.attribute<StoredTensor>("value");
    view.require(given == nullptr || elementsOf(given->shape) == 1, "needs one value to fill with");
    const Tensor fill = given != nullptr ? load(*given, view.graph.path) : tensorOf({}, std::vector{0.0F});
    return gathered(fill, {0, {elementsOf(*output.shape)}, {0}});
}

Shapes random(const NodeView& view) {
    return {requiredList(view, "shape", 0)};
}

Shapes sizeOfInput(const NodeView& view) {
    view.shape(0);
    return {Shape()};
}

Tensor foldSize(const NodeView& view, const Value& output) {
    return tensorOf({output.type}, Integers{elementsOf(view.shape(0))});
}

struct SliceRange {
    std::int64_t start = 0, step = 1, count = 0;
};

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

Integers sizesOf(const NodeView& shape) {
    const Shape& sizes = shape.shape(0);
    const std::int64_t rank = std::ssize(sizes);
    const SliceRange range = clampedRange(shape.integer("start", 0), shape.integer("end", rank), 1, rank);
    return {sizes.begin() + range.start, sizes.begin() + range.start + range.count};
}

Shapes shapeOfInput(const NodeView& view) {
    return {Shape(1, std::ssize(sizesOf(view)))};
}

Tensor foldShape(const NodeView& view, const Value& output) {
    return tensorOf({output.type}, sizesOf(view));
}

} // namespace

Axes permutationOf(const NodeView& transpose) {
    const std::size_t rank = transpose.shape(0).size();
    const std::optional<Integers> given = transpose.list("perm", 1);
    Axes axes = transpose.axes(given, rank);
    transpose.require(axes.size() == rank, "has a permutation that does not fit its input");
    if (!given) {
        // A Gemm's helper swaps the last two axes only: since opset 29 there can be more.
        std::reverse(transpose.node.helper && rank > 2 ? axes.end() - 2 : axes.begin(), axes.end());
    }
    return axes;
}

View transposeOf(const NodeView& node, const View& input) {
    return transposed(input, permutationOf(node));
}

View expandOf(const NodeView& node, const View& input) {
    return broadcastTo(input, node.broadcast(input.shape, node.integers(1)));
}

View tileOf(const NodeView& node, const View& input) {
    const Integers repeats = node.integers(1);
    View repeated{input.buffer, {}, {}, input.offset};
    for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
        repeated.shape.insert(repeated.shape.end(), {repeats[axis], input.shape[axis]});
        repeated.strides.insert(repeated.strides.end(), {0, input.strides[axis]});
    }
    return repeated;
}

View sliceOf(const NodeView& node, const View& input) {
    const Shape& shape = node.shape(0);
    const Integers starts = requiredList(node, "starts", 1);
    const Integers ends = requiredList(node, "ends", 2);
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

Integers padsOf(const NodeView& pad) {
    const std::size_t rank = pad.shape(0).size();
    const Integers given = requiredList(pad, "pads", 1);
    const Axes axes = pad.axes(pad.list("axes", 3), rank);
    pad.require(given.size() == 2 * axes.size(), "does not have two pads for each axis");
    Integers pads(2 * rank);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        pads[axes[index]] = pad.within("pad", given[index], -maxElements);
        pads[rank + axes[index]] = pad.within("pad", given[axes.size() + index], -maxElements);
    }
    return pads;
}

View croppedOf(const NodeView& pad, View input) {
    const Integers pads = padsOf(pad);
    const std::size_t rank = input.shape.size();
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::int64_t start = std::max<std::int64_t>(0, -pads[axis]);
        const std::int64_t count = input.shape[axis] - start + std::min<std::int64_t>(0, pads[rank + axis]);
        pad.require(count >= 0, "crops more than its input has");
        input = sliced(input, axis, start, count);
    }
    return input;
}

Integers paddedPositionsOf(const NodeView& pad, std::size_t axis) {
    const std::string mode = pad.text("mode", "constant");
    if (mode != "constant" && mode != "edge" && mode != "reflect" && mode != "wrap") {
        pad.notKnown(concat("has the unknown mode '", mode, "'"));
    }
    const std::int64_t size = croppedOf(pad, viewOf(pad.shape(0))).shape[axis];
    pad.require(size > 0 || mode == "constant", "has no elements to pad with");
    const std::int64_t period = mode == "wrap" ? size : 2 * (size - 1);
    Integers positions(pad.graph.values[pad.node.outputs.front()].shape->at(axis));
    std::iota(positions.begin(), positions.end(), -std::max<std::int64_t>(0, padsOf(pad)[axis]));
    for (std::int64_t& position : positions) {
        if (mode == "constant") {
            position = position >= 0 && position < size ? position : -1;
        } else if (mode == "edge" || size == 1) {
            position = std::clamp<std::int64_t>(position, 0, size - 1);
        } else {
            const std::int64_t phase = (position % period + period) % period;
            position = phase < size ? phase : period - phase;
        }
    }
    return positions;
}

Integers gatheredPositionsOf(const NodeView& gather) {
    const std::int64_t size = gather.shape(0)[gather.axisOr(0)];
    return transformed(gather.integers(1), [&](std::int64_t index) { return fromStart(gather, index, size); });
}

OperatorRules movementRules() {
    return {{"Concat", {concatenate, foldConcatenate}},
            {"ConstantOfShape", {constantOfShape, foldConstantOfShape}},
            {"Expand", byStrides<expandOf>},
            {"Flatten", {flatten, sameElements}},
            {"Gather", {gather, foldGather}},
            {"GatherElements", {gatherElements}},
            {"GatherND", {gatherNd}},
            {"Identity", {sameShape, sameElements}},
            {"OneHot", {oneHot}},
            {"Pad", {pad, foldPad}},
            {"RandomNormal", {random}},
            {"RandomUniform", {random}},
            {"Range", {range, foldRange}},
            {"Reshape", {reshape, sameElements}},
            {"ScatterND", {sameShape, foldScatterNd}},
            {"Shape", {shapeOfInput, foldShape}},
            {"Size", {sizeOfInput, foldSize}},
            {"Slice", byStrides<sliceOf>},
            {"Split", {splitUp, foldSplit}},
            {"Squeeze", {squeeze, sameElements}},
            {"Tile", {tile, byStrides<tileOf>.fold}},
            {"Transpose", byStrides<transposeOf>},
            {"Unsqueeze", {unsqueeze, sameElements}}};
}

} // namespace tw::graph
