// Operators that select or rearrange elements. Most only change strides.
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/taps.h"

#include <algorithm>

namespace tw::network {
namespace {

std::optional<Operand> restrided(const Operand& operand, const Shape& shape) {
    const auto fits = [&](const View* view) { return reshaped(broadcastTo(*view, operand.shape), shape).has_value(); };
    if (!std::ranges::all_of(operand.formula.reads(), fits)) {
        return std::nullopt;
    }
    return operand.rearranged([&](const View& view) { return reshaped(view, shape).value(); });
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

template <View (*move)(const NodeView&, const View&)>
void restride(Lowering& lowering) {
    lowering.setOutput(lowering.input(0).rearranged([&](const View& view) { return move(lowering.node(), view); }));
}

void splitUp(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::size_t axis = view.axisOr(0);
    std::int64_t start = 0;
    for (std::size_t index = 0; index < view.node.outputs.size(); ++index) {
        const std::int64_t count = lowering.outputShape(index)[axis];
        lowering.setOutput(
            lowering.input(0).rearranged([&](const View& all) { return sliced(all, axis, start, count); }), index);
        start += count;
    }
}

void concatenate(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::size_t axis = view.axisOr(0);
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
    lowering.setOutput(expandOf(lowering.node(), lowering.storedInput(0)));
}

void tile(Lowering& lowering) {
    setReshapedOutput(lowering, tileOf(lowering.node(), lowering.storedInput(0)));
}

void moveBlocks(Lowering& lowering) {
    const NodeView view = lowering.node();
    view.require(view.shape(0).size() == 4, "needs an input of 4 dimensions");
    const std::int64_t block = view.integer("blocksize", 0);
    const auto move = [&](const Shape& parts, const Axes& permutation) {
        const Operand blocks = withShape(lowering, lowering.input(0), parts);
        setReshapedOutput(lowering, blocks.rearranged([&](const View& all) { return transposed(all, permutation); }));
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
    const View source = lowering.storedInput(0);
    const Taps taps{view.axisOr(0), 1, gatheredPositionsOf(view)};
    Shape shape = source.shape;
    shape[taps.axis] = std::ssize(taps.positions);
    const View target = lowering.allocate(shape, Operand(source).order());
    storeOverTaps(lowering, target, source, {taps});
    setReshapedOutput(lowering, target);
}

void pad(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View output = lowering.allocateOutput(lowering.input(0).order());
    const Operand operand = lowering.input(0).rearranged([&](const View& all) { return croppedOf(view, all); });
    Integers before = transformed(padsOf(view), [](std::int64_t amount) { return std::max<std::int64_t>(amount, 0); });
    before.resize(output.shape.size());
    if (view.text("mode", "constant") != "constant") {
        std::vector<Taps> taps;
        for (std::size_t axis = 0; axis < before.size(); ++axis) {
            requireFewTaps(output.shape[axis], 1);
            taps.push_back({axis, 1, paddedPositionsOf(view, axis)});
        }
        storeOverTaps(lowering, output, lowering.stored(operand), taps);
    } else {
        const bool given = view.has(2) && elementsOf(view.shape(2)) > 0;
        view.require(!given || elementsOf(view.shape(2)) == 1, "needs one value to fill with");
        const Formula fill =
            given ? withShape(lowering, lowering.input(2), {}).formula : view.node.attributeOr("value", 0.0F);
        lowering.store(fillAround(lowering, output, operand.shape, before, fill), operand.formula);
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

LoweringRules copyRules() {
    LoweringRules rules = {
        {"Concat", concatenate},      {"Expand", expand}, {"Gather", gather}, {"Pad", pad},
        {"Slice", restride<sliceOf>}, {"Split", splitUp}, {"Tile", tile},     {"Transpose", restride<transposeOf>}};
    addRule(rules, reshape, {"Flatten", "Reshape", "Squeeze", "Unsqueeze"});
    addRule(rules, moveBlocks, {"DepthToSpace", "SpaceToDepth"});
    return rules;
}

} // namespace tw::network
