// Convolutions that the kernels do not have, as ones that they do.
#include "engine/compiler/graph/expansions/expansion.h"

#include <algorithm>
#include <numeric>

namespace tw::graph {
namespace {

Integers axesUpTo(std::int64_t rank) {
    Integers axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

ValueId paddedAlong(Expansion& e, ValueId value, std::size_t axis, const Size& before, const Size& after) {
    const std::size_t rank = e.shape(value).size();
    Shape amounts(2 * rank);
    amounts[axis] = before;
    amounts[rank + axis] = after;
    return e.pad(value, amounts);
}

/// With other sizes in the place of `count` axes.
ValueId regrouped(Expansion& e, ValueId value, std::size_t axis, std::size_t count, const Shape& sizes) {
    const Shape& shape = e.shape(value);
    return e.reshape(value,
                     joined(joined(std::span(shape).first(axis), sizes), {shape.begin() + axis + count, shape.end()}));
}

std::int64_t tapsPerPhase(const ConvAxis& axis) {
    return (axis.reach() + axis.stride - 1) / axis.stride;
}

/// A ConvTranspose's weights as [group, input, output, then for each axis its taps in reverse and its phases].
ValueId weightsByPhase(Expansion& e, const std::vector<ConvAxis>& axes, std::int64_t groups) {
    ValueId weights = regrouped(e, e.input(1), 0, 1, {groups, e.view.shape(1)[0] / groups});
    std::size_t at = 3;
    for (const ConvAxis& axis : axes) {
        const std::int64_t taps = tapsPerPhase(axis);
        const std::int64_t spread = axis.kernel * axis.dilation;
        weights = paddedAlong(e, regrouped(e, weights, at, 1, {axis.kernel, 1}), at + 1, 0, axis.dilation - 1);
        weights = paddedAlong(e, regrouped(e, weights, at, 2, {spread}), at, 0, taps * axis.stride - spread);
        weights = regrouped(e, weights, at, 1, {taps, axis.stride});
        weights = taps > 1 ? e.slice(weights, static_cast<std::int64_t>(at), -1, -taps - 1, -1) : weights;
        at += 2;
    }
    return weights;
}

/// What is cut from the start of an axis of a ConvTranspose's whole result, and the size that is left.
std::pair<Size, Size> windowOf(const NodeView& view, const std::vector<ConvAxis>& axes, std::size_t index) {
    const ConvAxis& axis = axes[index];
    const Size& size = view.shape(0)[2 + index];
    const Size whole = (size - 1) * axis.stride + axis.reach() + perAxis(view, "output_padding", axes.size(), 0)[index];
    const Integers given = view.node.attributeOr("output_shape", Integers());
    if (given.size() < axes.size() && !padsToSame(view)) {
        return {axis.padBefore, whole - axis.padBefore - axis.padAfter};
    }
    const Size wanted = given.size() < axes.size() ? size * axis.stride
                                                   : view.within("size", given[given.size() - axes.size() + index], 0);
    const Size cut = max(whole - wanted, 0);
    return {view.text("auto_pad", "") == "SAME_UPPER" ? cut / 2 : cut - cut / 2, wanted};
}

} // namespace

// The outputs that lie a whole number of strides apart form a phase, and are a plain convolution with some of the taps.
// All phases are the channels of one Conv, and are interleaved afterwards.
void expandConvTranspose(Expansion& e) {
    const std::vector<ConvAxis> axes = convAxesOf(e.view);
    const std::int64_t count = std::ssize(axes);
    const Integers filters = fixedSizes(e.view.shape(1));
    const std::int64_t groups = e.view.within("group count", e.view.integer("group", 1), 1, filters[0]);
    e.view.require(e.view.shape(0)[1] == filters[0] && filters[0] % groups == 0,
                   "has weights that do not fit its input");

    Integers order = {0};
    Integers tapAxes = {2, 1};
    Shape phases, taps;
    Integers pads;
    for (std::int64_t index = 0; index < count; ++index) {
        order.push_back(4 + 2 * index);
        tapAxes.push_back(3 + 2 * index);
        phases.emplace_back(axes[index].stride);
        taps.emplace_back(tapsPerPhase(axes[index]));
        pads.push_back(tapsPerPhase(axes[index]) - 1);
    }
    order.insert(order.end(), tapAxes.begin(), tapAxes.end());
    pads.resize(2 * count);
    std::copy_n(pads.begin(), count, pads.begin() + count);
    const Size channels = elementsOf(joined(phases, {groups, filters[1]}));
    const ValueId weights = e.reshape(e.transpose(weightsByPhase(e, axes, groups), order),
                                      joined(Shape{channels, filters[0] / groups}, taps));
    ValueId result = e.add("Conv", {e.input(0), weights}, {{"group", groups}, {"pads", pads}});

    // From [sample, group, phases..., channel, places...] to [sample, group, channel, each place with its phase...].
    const Shape places(e.shape(result).begin() + 2, e.shape(result).end());
    result = regrouped(e, result, 1, 1, joined(joined(Shape(1, groups), phases), {filters[1]}));
    order = {0, 1, 2 + count};
    Shape shape = {e.view.shape(0)[0], groups * filters[1]};
    Shape amounts(2 * (2 + count));
    for (std::int64_t index = 0; index < count; ++index) {
        order.insert(order.end(), {3 + count + index, 2 + index});
        shape.push_back(places[index] * phases[index]);
        const auto [cut, size] = windowOf(e.view, axes, index);
        amounts[2 + index] = -cut;
        amounts[4 + count + index] = size + cut - shape.back();
    }
    result = e.pad(e.reshape(e.transpose(result, order), shape), amounts);
    if (e.view.has(2)) {
        result = e.add("Add", {result, e.reshape(e.input(2), joined(Shape{shape[1]}, Shape(count, 1)))});
    }
    e.setOutput(result);
}

void unfoldConv(Expansion& e) {
    const Shape output = ruleFor(e.view.node)(e.view).front();
    const std::vector<ConvAxis> axes = convAxesOf(e.view);
    const ConvAxis& first = axes.front();
    const std::int64_t groups = e.view.integer("group", 1);
    const Shape& filters = e.view.shape(1);
    const std::int64_t rank = std::ssize(output);

    // [sample, place, group, tap, channel, other axes...]
    Integers order = axesUpTo(rank);
    std::swap(order[1], order[2]);
    ValueId padded = e.transpose(paddedAlong(e, e.input(0), 2, first.padBefore, first.padAfter), order);
    padded = regrouped(e, padded, 2, 1, {groups, 1, filters[1]});
    std::vector<ValueId> taps;
    for (std::int64_t tap = 0; tap < first.kernel; ++tap) {
        const std::int64_t start = tap * first.dilation;
        const Size end = e.shape(padded)[1] - (first.reach() - 1 - start);
        taps.push_back(e.slice(padded, 1, start, end, first.stride));
    }
    const Size depth = first.kernel * filters[1];
    const ValueId input = regrouped(e, e.concatenate(taps, 3), 0, 5, {output[0] * output[2], groups * depth});
    const ValueId weights = regrouped(e, e.transpose(e.input(1), order), 1, 2, {depth});

    ValueId result = none;
    if (rank == 3) {
        result = e.add("MatMul", {input, e.swapLastAxes(weights)});
        result = e.view.has(2) ? e.add("Add", {result, e.input(2)}) : result;
    } else {
        Integers strides, dilations, pads(2 * (rank - 3));
        for (std::int64_t index = 0; index < rank - 3; ++index) {
            const ConvAxis& axis = axes[index + 1];
            strides.push_back(axis.stride);
            dilations.push_back(axis.dilation);
            pads[index] = axis.padBefore;
            pads[rank - 3 + index] = axis.padAfter;
        }
        result = e.add("Conv", {input, weights, e.optionalInput(2)},
                       {{"group", groups}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}});
    }
    e.setOutput(e.transpose(regrouped(e, result, 0, 1, {output[0], output[2]}), order));
}

} // namespace tw::graph
