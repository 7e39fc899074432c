// A call of the attention kernel, which reads its tensors where they lie, and a mask for a few queries at a time.
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

/// So many of the mask's rows are in memory at once, which keeps it from growing with the square of the length.
constexpr std::int64_t queriesAtOnce = 64;

Operand withLastAxesSwapped(const Operand& operand) {
    Axes order = rowMajor(operand.shape.size());
    std::swap(order.back(), order[order.size() - 2]);
    return operand.rearranged([&](const View& view) { return transposed(view, order); });
}

/// As [sample, head, row, depth], with each row in one piece.
View byHead(Lowering& lowering, const Operand& operand, std::span<const Size> leading, const Shape& sizes) {
    const Shape matrix(operand.shape.end() - 2, operand.shape.end());
    const Operand heads =
        withShape(lowering, {operand.formula, joined(leading, matrix)}, joined(std::span(sizes).first(2), matrix));
    const bool fits = heads.formula.view() != nullptr && (matrix[1] == 1 || lowering.stored(heads).strides[3] == 1);
    return fits ? lowering.stored(heads) : lowering.dense(heads, rowMajor(4));
}

/// M, and for Mask::Select also `keep`, each as [sample, head, key, query].
std::vector<Operand> masksOf(Lowering& lowering, const AttentionParts& parts, Mask mask) {
    Formula added = 0;
    Formula kept = convert(1, ElementType::Bool);
    for (const ScoreStep& step : parts.steps) {
        if (step.kind == ScoreStep::Scale) {
            added = added * step.factor;
        } else if (step.kind == ScoreStep::Add) {
            added = added + lowering.value(step.operand).formula;
        } else {
            const Formula given = convert(lowering.value(step.condition).formula, ElementType::Bool);
            const Formula keeps = step.kind == ScoreStep::KeepIf ? given : !given;
            added = select(keeps, added, lowering.value(step.operand).formula);
            kept = kept & keeps;
        }
    }
    std::vector<Operand> masks;
    for (const Formula& formula : {added, kept}) {
        if (masks.size() < static_cast<std::size_t>(mask)) {
            masks.push_back(withLastAxesSwapped(withShape(lowering, {formula, parts.scores}, parts.kernelSizes())));
        }
    }
    return masks;
}

/// With size 1 along each axis where no mask varies.
Shape varyingShapeOf(const std::vector<Operand>& masks) {
    Shape shape(4, 1);
    for (const Operand& mask : masks) {
        for (const View* view : mask.formula.reads()) {
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                shape[axis] = view->strides[axis] != 0 ? mask.shape[axis] : shape[axis];
            }
        }
    }
    return shape;
}

} // namespace

void lowerAttention(Lowering& lowering, const Layer& layer, std::size_t position) {
    const AttentionParts& parts = layer.attention.value();
    const auto& op = std::get<Attention>(layer.op.shape);
    const Shape sizes = parts.kernelSizes();
    const auto leadingOf = [](const Shape& shape) { return std::span(shape).first(shape.size() - 2); };
    const Operand keys = lowering.value(layer.inputs[1]);
    const View q = byHead(lowering, lowering.value(layer.inputs[0]), leadingOf(parts.products), sizes);
    const View k =
        byHead(lowering, parts.keysAreRows ? keys : withLastAxesSwapped(keys), leadingOf(parts.products), sizes);
    const View v = byHead(lowering, lowering.value(layer.inputs[2]), leadingOf(lowering.outputShape()), sizes);
    const std::vector<Operand> masks = masksOf(lowering, parts, op.mask);
    // The heads of a query lie side by side, as the layer that follows reads them.
    const View output = lowering.allocate({sizes[0], sizes[1], sizes[2], op.valueDepth}, {0, 2, 1, 3});

    Shape varying = varyingShapeOf(masks);
    const bool inParts = varying[3].most() > queriesAtOnce;
    lowering.repeat(inParts ? (sizes[2] + (queriesAtOnce - 1)) / queriesAtOnce : 1, [&](const Size& turn) {
        const Size first = turn * queriesAtOnce;
        const Size count = inParts ? min(sizes[2] - first, queriesAtOnce) : sizes[2];
        KernelCall call = callOf(layer, position);
        call.inputs = {sliced(q, 2, first, count), k, v};
        call.output = sliced(output, 2, first, count);
        call.sizes = {sizes[0], sizes[1], count, sizes[3]};
        for (const View& view : {q, k, v, output}) {
            call.sizes.insert(call.sizes.end(), view.strides.begin(), view.strides.end() - 1);
        }
        varying[3] = varying[3] == 1 ? 1 : count;
        for (const Operand& mask : masks) {
            const View& stored = call.inputs.emplace_back(lowering.allocate(varying, rowMajor(4)));
            lowering.store(stored,
                           mask.rearranged([&](const View& view) { return sliced(view, 3, first, count); }).formula);
        }
        call.sizes = joined(call.sizes, broadcastTo(viewOf(varying), {sizes[0], sizes[1], sizes[3], count}).strides);
        lowering.add(std::move(call), layer);
    });
    lowering.setOutput(withShape(lowering, output, lowering.outputShape()));
}

} // namespace tw::network
