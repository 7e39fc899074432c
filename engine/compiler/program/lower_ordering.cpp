// Operators that look for the largest or the least elements along an axis. Among equal ones, the first counts.
#include "engine/compiler/program/functions.h"
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/reducer.h"

#include <cmath>
#include <limits>

namespace tw::network {
namespace {

/// In int32 where that holds them, since vectors of int64 compare slowly.
Formula narrowPositions(const Shape& shape, std::size_t axis) {
    const bool fits = shape[axis].most() <= std::numeric_limits<std::int32_t>::max();
    return convert(positionsAlong(shape, axis), fits ? ElementType::I32 : ElementType::I64);
}

View positionWhere(const Reducer& over, const Formula& holds, const Formula& position, bool last = false) {
    const Reduction reduction = last ? Reduction::Maximum : Reduction::Minimum;
    return over(reduction, select(holds, position, identityOf(reduction, position.type())));
}

/// A NaN is the extreme on either side, as in NumPy and PyTorch.
View positionOfExtreme(Lowering& lowering, const View& x, std::size_t axis) {
    const NodeView view = lowering.node();
    view.require(view.isAtLeast(x.shape[axis], 1), "looks along an empty axis");
    const Reducer over(lowering, x, {axis});
    const View extreme = over(view.node.op == "ArgMin" ? Reduction::Minimum : Reduction::Maximum, x);
    const Formula element = x;
    return positionWhere(over, equal(element, extreme) | isNan(element), narrowPositions(x.shape, axis),
                         view.integer("select_last_index", 0) != 0);
}

void argExtreme(Lowering& lowering) {
    const View positions = positionOfExtreme(lowering, lowering.storedInput(0), lowering.node().axisOr(0));
    lowering.setOutput(withShape(lowering, positions, lowering.outputShape()));
}

/// Up to opset 12 it covers all axes from the given one on.
void hardmax(Lowering& lowering) {
    const NodeView view = lowering.node();
    const bool flattens = view.graph.opset < 13;
    const std::size_t axis = view.axisOr(flattens ? 1 : -1);
    const std::span sizes(view.shape(0));
    const Shape shape = flattens ? joined(sizes.first(axis), {elementsOf(sizes.subspan(axis))}) : view.shape(0);
    const View x = lowering.stored(withShape(lowering, lowering.input(0), shape));
    setReshapedOutput(lowering, {equal(narrowPositions(shape, axis), positionOfExtreme(lowering, x, axis)), shape});
}

/// Each turn finds the element that follows the last one found, so the time grows with k times the axis.
void topK(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View x = lowering.storedInput(0);
    const std::size_t axis = view.axisOr(-1);
    const bool largest = view.integer("largest", 1) != 0;
    const Reduction reduction = largest ? Reduction::Maximum : Reduction::Minimum;
    const Formula element = x;
    const Formula key = isFloat(x.type) ? select(isNan(element), HUGE_VAL, element) : element;
    const Formula position = narrowPositions(x.shape, axis);

    const Reducer over(lowering, x, {axis});
    const View lastKey = over.allocate(x.type);
    const View lastPosition = over.allocate(position.type());
    lowering.store(lastKey, extremeOf(x.type, largest));
    lowering.store(lastPosition, -1);
    const View positions = lowering.allocate(lowering.outputShape(), rowMajor(x.shape.size()), ElementType::I64);
    lowering.repeat(positions.shape[axis], [&](const Size& turn) {
        const Formula isLeft =
            (largest ? less(key, lastKey) : less(lastKey, key)) | (equal(key, lastKey) & less(lastPosition, position));
        const View next = over(reduction, select(isLeft, key, identityOf(reduction, x.type)));
        lowering.store(lastPosition, positionWhere(over, isLeft & equal(key, next), position));
        lowering.store(lastKey, next);
        lowering.store(sliced(positions, axis, turn, 1), lastPosition);
    });
    const View values = lowering.allocateOutput(rowMajor(x.shape.size()));
    lowering.add(LoopNest{values, elementsAlong(lowering, x, axis, positions)});
    lowering.setOutput(values);
    lowering.setOutput(positions, 1);
}

} // namespace

LoweringRules orderingRules() {
    return {{"ArgMax", argExtreme}, {"ArgMin", argExtreme}, {"Hardmax", hardmax}, {"TopK", topK}};
}

} // namespace tw::network
