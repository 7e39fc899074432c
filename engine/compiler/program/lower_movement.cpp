// Operators that select or rearrange elements. Most only change strides.
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/taps.h"

#include <algorithm>

namespace tw::network {
namespace {

using graph::elementsOf;
using graph::NodeView;

std::optional<Operand> restrided(const Operand& operand, const Shape& shape) {
    const auto fits = [&](const View* view) { return reshaped(broadcastTo(*view, operand.shape), shape).has_value(); };
    if (!std::ranges::all_of(operand.formula.reads(), fits)) {
        return std::nullopt;
    }
    return operand.rearranged([&](const View& view) { return reshaped(view, shape).value(); });
}

Operand permuted(const Operand& operand, const Axes& permutation) {
    return operand.rearranged([&](const View& view) { return transposed(view, permutation); });
}

Operand partOf(const Operand& operand, std::size_t axis, const graph::SliceRange& range) {
    return operand.rearranged(
        [&](const View& view) { return sliced(view, axis, range.start, range.count, range.step); });
}

/// A copy that cannot be avoided goes straight into the layout that the output's readers want, where strides allow.
/// That makes one pass of a channel shuffle or a pixel shuffle between two convolutions.
void setReshapedOutput(Lowering& lowering, const Operand& operand) {
    const Shape& shape = lowering.outputShape();
    if (!restrided(operand, shape)) {
        const View output = lowering.allocateOutput(rowMajor(shape.size()));
        if (const std::optional<View> target = reshaped(output, operand.shape)) {
            lowering.store(*target, operand.formula);
            lowering.setOutput(output);
            return;
        }
    }
    lowering.setOutput(withShape(lowering, operand, shape));
}

void reshape(Lowering& lowering) {
    setReshapedOutput(lowering, lowering.input(0));
}

void transpose(Lowering& lowering) {
    lowering.setOutput(permuted(lowering.input(0), graph::permutationOf(lowering.node())));
}

void slice(Lowering& lowering) {
    Operand operand = lowering.input(0);
    std::size_t axis = 0;
    for (const graph::SliceRange& range : graph::sliceRangesOf(lowering.node())) {
        operand = partOf(operand, axis++, range);
    }
    lowering.setOutput(operand);
}

std::size_t axisOf(const NodeView& view) {
    return view.axis(view.integer("axis", 0), view.shape(0).size());
}

void splitUp(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::size_t axis = axisOf(view);
    std::int64_t start = 0;
    for (std::size_t index = 0; index < view.node.outputs.size(); ++index) {
        const std::int64_t count = lowering.outputShape(index)[axis];
        lowering.setOutput(partOf(lowering.input(0), axis, {start, 1, count}), index);
        start += count;
    }
}

void concatenate(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::size_t axis = axisOf(view);
    const View output = lowering.allocateOutput(lowering.input(0).order());
    std::int64_t start = 0;
    for (std::size_t index = 0; index < view.node.inputs.size(); ++index) {
        const Operand part = lowering.input(index);
        lowering.store(sliced(output, axis, start, part.shape[axis]), part.formula);
        start += part.shape[axis];
    }
    lowering.setOutput(output);
}

void expand(Lowering& lowering) {
    lowering.setOutput(broadcastTo(lowering.storedInput(0), lowering.outputShape()));
}

/// Each axis becomes two: the repeats, which do not advance, and the axis itself.
void tile(Lowering& lowering) {
    const View input = lowering.storedInput(0);
    View repeated{input.buffer, {}, {}, input.offset};
    for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
        repeated.shape.insert(repeated.shape.end(), {lowering.node().integers(1)[axis], input.shape[axis]});
        repeated.strides.insert(repeated.strides.end(), {0, input.strides[axis]});
    }
    setReshapedOutput(lowering, repeated);
}

void moveBlocks(Lowering& lowering) {
    const NodeView view = lowering.node();
    view.require(view.shape(0).size() == 4, "needs an input of 4 dimensions");
    const std::int64_t block = view.integer("blocksize", 0);
    const auto move = [&](const Shape& parts, const Axes& permutation) {
        setReshapedOutput(lowering, permuted(withShape(lowering, lowering.input(0), parts), permutation));
    };
    const Shape& from = view.shape(0);
    const Shape& to = lowering.outputShape();
    const bool channelsFirst = view.text("mode", "DCR") == "CRD";
    if (view.node.op == "SpaceToDepth") {
        move({from[0], from[1], to[2], block, to[3], block},
             channelsFirst ? Axes{0, 1, 3, 5, 2, 4} : Axes{0, 3, 5, 1, 2, 4});
    } else if (channelsFirst) {
        move({from[0], to[1], block, block, from[2], from[3]}, {0, 1, 4, 2, 5, 3});
    } else {
        move({from[0], block, block, to[1], from[2], from[3]}, {0, 3, 4, 1, 5, 2});
    }
}

void gather(Lowering& lowering) {
    const NodeView view = lowering.node();
    Taps taps{axisOf(view)};
    const View source = lowering.storedInput(0);
    const std::int64_t size = source.shape[taps.axis];
    for (const std::int64_t index : view.integers(1)) {
        taps.positions.push_back((view.within("index", index, -size, size - 1) + size) % size);
    }
    Shape shape = source.shape;
    shape[taps.axis] = std::ssize(taps.positions);
    const View target = lowering.allocate(shape, Operand(source).order());
    storeOverTaps(lowering, target, source, {taps});
    setReshapedOutput(lowering, target);
}

void padFromInside(Lowering& lowering, const View& output, const View& source, const Integers& before) {
    std::vector<Taps> all;
    for (std::size_t axis = 0; axis < before.size(); ++axis) {
        requireFewTaps(output.shape[axis], 1);
        Taps& taps = all.emplace_back(Taps{axis});
        for (std::int64_t position = 0; position < output.shape[axis]; ++position) {
            taps.positions.push_back(graph::paddedFrom(lowering.node(), position - before[axis], source.shape[axis]));
        }
    }
    storeOverTaps(lowering, output, source, all);
}

void pad(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Integers pads = graph::padsOf(view);
    const std::size_t rank = pads.size() / 2;
    Operand operand = lowering.input(0);
    const View output = lowering.allocateOutput(operand.order());
    Integers before;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        // A negative pad crops.
        const std::int64_t start = std::max<std::int64_t>(0, -pads[axis]);
        const std::int64_t count = operand.shape[axis] - start + std::min<std::int64_t>(0, pads[rank + axis]);
        view.require(count >= 0, "crops more than its input has");
        operand = partOf(operand, axis, {start, 1, count});
        before.push_back(pads[axis] + start);
    }
    if (view.text("mode", "constant") != "constant") {
        padFromInside(lowering, output, lowering.stored(operand), before);
    } else if (view.has(2) && elementsOf(view.shape(2)) > 0) {
        view.require(elementsOf(view.shape(2)) == 1, "needs one value to fill with");
        storePadded(lowering, output, operand, before, withShape(lowering, lowering.input(2), {}).formula);
    } else {
        storePadded(lowering, output, operand, before, view.node.attributeOr("value", 0.0F));
    }
    lowering.setOutput(output);
}

} // namespace

Operand withShape(Lowering& lowering, const Operand& operand, const Shape& shape) {
    if (std::optional<Operand> same = restrided(operand, shape)) {
        return std::move(*same);
    }
    return reshaped(lowering.dense(operand, rowMajor(operand.shape.size())), shape).value();
}

View fillAround(Lowering& lowering, View target, const Shape& part, const Integers& before, const Formula& fill) {
    for (std::size_t axis = 0; axis < before.size(); ++axis) {
        const std::int64_t end = before[axis] + part[axis];
        lowering.store(sliced(target, axis, 0, before[axis]), fill);
        lowering.store(sliced(target, axis, end, target.shape[axis] - end), fill);
        target = sliced(target, axis, before[axis], part[axis]);
    }
    return target;
}

void storePadded(Lowering& lowering, const View& target, const Operand& operand, const Integers& before,
                 const Formula& fill) {
    lowering.store(fillAround(lowering, target, operand.shape, before, fill), operand.formula);
}

LoweringRules movementRules() {
    LoweringRules rules = {{"Concat", concatenate}, {"Expand", expand}, {"Gather", gather}, {"Pad", pad},
                           {"Slice", slice},        {"Split", splitUp}, {"Tile", tile},     {"Transpose", transpose}};
    graph::addRule(rules, reshape, {"Flatten", "Reshape", "Squeeze", "Unsqueeze"});
    graph::addRule(rules, moveBlocks, {"DepthToSpace", "SpaceToDepth"});
    return rules;
}

} // namespace tw::network
