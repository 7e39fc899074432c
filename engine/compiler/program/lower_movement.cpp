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
    Size start = 0;
    for (std::size_t index = 0; index < view.node.outputs.size(); ++index) {
        const Size count = lowering.outputShape(index)[axis];
        lowering.setOutput(
            lowering.input(0).rearranged([&](const View& all) { return sliced(all, axis, start, count); }), index);
        start = start + count;
    }
}

void concatenate(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::size_t axis = view.axisOr(0);
    const View output = lowering.allocateOutput(lowering.input(0).order());
    Size start = 0;
    for (std::size_t index = 0; index < view.node.inputs.size(); ++index) {
        const Operand part = lowering.input(index);
        const View place = sliced(output, axis, start, part.shape[axis]);
        if (const View* source = part.formula.view(); source == nullptr || !isSameMemory(*source, place)) {
            lowering.store(place, part.formula);
        }
        start = start + part.shape[axis];
    }
    lowering.setOutput(output);
}

void expand(Lowering& lowering) {
    const Operand input = lowering.input(0);
    lowering.setOutput({input.isLight() ? input.formula : lowering.storedInput(0), lowering.outputShape()});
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

void pad(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View output = lowering.allocateOutput(lowering.input(0).order());
    const Operand operand = lowering.input(0).rearranged([&](const View& all) { return croppedOf(view, all); });
    Shape before = padsOf(view);
    before.resize(output.shape.size());
    // The other end may crop into this padding.
    std::ranges::transform(before, output.shape, before.begin(),
                           [](const Size& amount, const Size& size) { return min(max(amount, 0), size); });
    const std::string mode = view.text("mode", "constant");
    if (mode == "constant") {
        const bool given = view.has(2) && elementsOf(view.shape(2)) != 0;
        const Formula fill = given ? scalarInput(lowering, 2) : view.node.attributeOr("value", 0.0F);
        lowering.store(fillAround(lowering, output, operand.shape, before, fill), operand.formula);
    } else if (mode == "edge" || mode == "reflect" || mode == "wrap") {
        std::vector<Taps> taps;
        for (std::size_t axis = 0; axis < before.size(); ++axis) {
            if (output.shape[axis] != operand.shape[axis] || operand.shape[axis] == 0) {
                requireFewTaps(output.shape[axis].fixed(), 1);
                taps.push_back({axis, 1, paddedPositionsOf(view, axis)});
            }
        }
        storeOverTaps(lowering, output, lowering.stored(operand), taps);
    } else {
        throw Unsupported(concat("has the unknown mode '", mode, "'"));
    }
    lowering.setOutput(output);
}

} // namespace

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

Operand withShape(Lowering& lowering, const Operand& operand, const Shape& shape) {
    if (std::optional<Operand> same = restrided(operand, shape)) {
        return std::move(*same);
    }
    return reshaped(lowering.dense(operand, rowMajor(operand.shape.size())), shape).value();
}

View fillAround(Lowering& lowering, View target, const Shape& part, const Shape& before, const Formula& fill) {
    for (std::size_t axis = 0; axis < before.size(); ++axis) {
        const Size end = before[axis] + part[axis];
        lowering.store(sliced(target, axis, 0, before[axis]), fill);
        lowering.store(sliced(target, axis, end, target.shape[axis] - end), fill);
        target = sliced(target, axis, before[axis], part[axis]);
    }
    return target;
}

LoweringRules copyRules() {
    LoweringRules rules = {{"Concat", concatenate},
                           {"Expand", expand},
                           {diagonalOp, restride<diagonalOf>},
                           {"Pad", pad},
                           {"Slice", restride<sliceOf>},
                           {"Split", splitUp},
                           {"Tile", tile},
                           {"Transpose", restride<transposeOf>}};
    addRule(rules, reshape, {"Flatten", "Reshape", "Squeeze", "Unsqueeze"});
    addRule(rules, moveBlocks, {"DepthToSpace", "SpaceToDepth"});
    return rules;
}

} // namespace tw::network
