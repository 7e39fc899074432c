// MatMul and Conv in plain loops: for constants, for other types than float32, and where no kernel fits.
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

/// With an axis of that size before `axis`, along which it moves by `stride`.
View withAxis(View view, std::size_t axis, const Size& size, const Size& stride) {
    view.shape.insert(view.shape.begin() + static_cast<std::ptrdiff_t>(axis), size);
    view.strides.insert(view.strides.begin() + static_cast<std::ptrdiff_t>(axis), stride);
    return view;
}

void matrixProduct(Lowering& lowering) {
    View left = lowering.storedInput(0);
    View right = lowering.storedInput(1);
    const View output = lowering.allocateOutput(rowMajor(lowering.outputShape().size()));
    View target = output;
    if (right.shape.size() == 1) {
        right = withAxis(right, 1, 1, 0);
        target = withAxis(target, target.shape.size(), 1, 0);
    }
    if (left.shape.size() == 1) {
        left = withAxis(left, 0, 1, 0);
        target = withAxis(target, target.shape.size() - 1, 1, 0);
    }
    storeProduct(lowering, target, left, right);
    lowering.setOutput(output);
}

/// The nest's axes are the sample, the group, its output channel and the places, and then its input channel and the
/// taps.
void convolution(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::vector<ConvAxis> axes = convAxesOf(view);
    const Operand input = lowering.input(0);
    const std::size_t rank = input.shape.size();
    Shape shape = input.shape;
    Shape before(rank);
    for (std::size_t axis = 2; axis < rank; ++axis) {
        before[axis] = axes[axis - 2].padBefore;
        shape[axis] = shape[axis] + before[axis] + axes[axis - 2].padAfter;
    }
    const View x = lowering.allocate(shape, channelsLast(rank), input.formula.type());
    lowering.store(fillAround(lowering, x, input.shape, before, 0), input.formula);
    // With the output channels innermost, as they are in the output.
    Axes order = rowMajor(rank);
    std::ranges::rotate(order, order.begin() + 1);
    const View w = lowering.dense(lowering.input(1), order);
    const View output = lowering.allocate(lowering.outputShape(), channelsLast(rank), lowering.outputType());

    const Size groups = view.integer("group", 1);
    const Size perGroup = w.shape[0] / groups;
    LoopNest nest{.target = withAxis(sliced(output, 1, 0, perGroup), 1, groups, perGroup * output.strides[1]),
                  .reducedExtents = {w.shape.begin() + 1, w.shape.end()}};
    View taps{x.buffer,
              joined(nest.target.shape, nest.reducedExtents),
              {x.strides[0], w.shape[1] * x.strides[1], 0},
              0,
              x.type};
    View weights{w.buffer, taps.shape, {0, perGroup * w.strides[0], w.strides[0]}, w.offset, w.type};
    Shape tapStrides = {x.strides[1]};
    for (std::size_t axis = 2; axis < rank; ++axis) {
        taps.strides.push_back(x.strides[axis] * axes[axis - 2].stride);
        weights.strides.emplace_back(0);
        tapStrides.push_back(x.strides[axis] * axes[axis - 2].dilation);
    }
    taps.strides = joined(taps.strides, tapStrides);
    weights.strides = joined(weights.strides, {w.strides.begin() + 1, w.strides.end()});
    nest.term = Formula(taps) * weights;
    nest.result = total(nest.term.type());
    lowering.add(nest);
    const Shape ofChannels = joined(std::span(w.shape).first(1), Shape(rank - 2, 1));
    lowering.setOutput(
        {view.has(2) ? output + withShape(lowering, lowering.input(2), ofChannels).formula : output, output.shape});
}

} // namespace

void storeProduct(Lowering& lowering, const View& target, const View& left, const View& right) {
    const Size& depth = left.shape.back();
    const Shape shape = joined(target.shape, {depth});
    // Both as [..., row, column, depth].
    const View rows = withAxis(left, left.shape.size() - 1, 1, 0);
    Axes order = rowMajor(right.shape.size());
    std::swap(order.back(), order[order.size() - 2]);
    const View columns = withAxis(transposed(right, order), order.size() - 2, 1, 0);
    const Formula term = Formula(broadcastTo(rows, shape)) * broadcastTo(columns, shape);
    lowering.add(LoopNest{target, total(term.type()), {depth}, Reduction::Sum, term});
}

LoweringRules productRules() {
    return {{"Conv", convolution}, {"MatMul", matrixProduct}, {recurrenceOp, [](Lowering& lowering) {
                                                                   lowerRecurrence(lowering, nullptr, 0);
                                                               }}};
}

} // namespace tw::network
