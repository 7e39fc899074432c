// Operators whose elements follow from their own positions, or from shapes.
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

void shapeOfTensor(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Shape sizes = view.node.op == "Size" ? Shape(1, elementsOf(view.shape(0))) : sizesOf(view);
    lowering.setOutput(lowering.listOf(sizes, lowering.outputShape()));
}

void constantOfShape(Lowering& lowering) {
    const NodeView view = lowering.node();
    const auto* given = view.node.attribute<StoredTensor>("value");
    view.require(given == nullptr || elementsOf(given->shape) == 1, "needs one value to fill with");
    lowering.setOutput({given != nullptr ? constantOf(load(*given, view.graph.path)) : 0, lowering.outputShape()});
}

void range(Lowering& lowering) {
    const ElementType type = isFloat(lowering.outputType()) ? ElementType::F64 : lowering.outputType();
    const Formula start = convert(scalarInput(lowering, 0), type);
    const Formula position = convert(positionsAlong(lowering.outputShape(), 0), type);
    lowering.setOutput({start + position * scalarInput(lowering, 2), lowering.outputShape()});
}

/// How far each element of a matrix lies above the diagonal.
Formula heightOverDiagonal(Lowering& lowering) {
    const Shape& shape = lowering.node().shape(0, 2);
    const Formula column = positionsAlong(shape, shape.size() - 1);
    return column - positionsAlong(shape, shape.size() - 2);
}

void triangle(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Formula height = heightOverDiagonal(lowering);
    const Formula k = view.has(1) ? scalarInput(lowering, 1) : 0;
    const Formula outside = view.integer("upper", 1) != 0 ? less(height, k) : less(k, height);
    lowering.setOutput({select(outside, 0, lowering.input(0).formula), lowering.outputShape()});
}

void eyeLike(Lowering& lowering) {
    lowering.setOutput(
        {equal(heightOverDiagonal(lowering), whole(lowering.node().integer("k", 0))), lowering.outputShape()});
}

void oneHot(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Shape& shape = lowering.outputShape();
    const std::size_t axis = view.axis(view.integer("axis", -1), shape.size());
    Shape ofIndices = shape;
    ofIndices[axis] = 1;
    const Formula index = convert(withShape(lowering, lowering.storedInput(0), ofIndices).formula, ElementType::I64);
    view.require(view.shape(2) == Shape(1, 2), "needs a value for off and one for on");
    const View values = lowering.storedInput(2);
    const Formula isOn = equal(ifLess(index, 0, index + whole(shape[axis]), index), positionsAlong(shape, axis));
    lowering.setOutput({select(isOn, sliced(values, 0, 1, 1), sliced(values, 0, 0, 1)), shape});
}

} // namespace

LoweringRules generatorRules() {
    return {{"ConstantOfShape", constantOfShape},
            {"EyeLike", eyeLike},
            {"OneHot", oneHot},
            {"Range", range},
            {"Shape", shapeOfTensor},
            {"Size", shapeOfTensor},
            {"Trilu", triangle}};
}

} // namespace tw::network
