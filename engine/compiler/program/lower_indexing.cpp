// The Gather and Scatter families. An index from the data is checked, and then clamped, so no address is ever stray.
#include "engine/base/text.h"
#include "engine/compiler/program/functions.h"
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/taps.h"

namespace tw::network {
namespace {

/// Indices into an axis of that size, counted from its start.
Operand checkedPositions(Lowering& lowering, const Operand& indices, const Size& size) {
    const NodeView view = lowering.node();
    view.require(!isFloat(indices.formula.type()), "gets floating-point numbers where it needs integers");
    view.require(view.isAtLeast(size, min(elementsOf(indices.shape), 1)), "indexes an empty tensor");
    const Formula given = convert(indices.formula, ElementType::I64);
    const Formula position = ifLess(given, 0, given + whole(size), given);
    const Formula inside = less(position, whole(size)) & !less(position, 0);
    lowering.require({inside, indices.shape});
    return {select(inside, position, 0), indices.shape};
}

/// For a view of that rank, in which the offsets' axes start at `firstAxis`.
Lookup lookupOf(Lowering& lowering, const Operand& offsets, std::size_t firstAxis, std::size_t rank) {
    const View table = lowering.allocate(offsets.shape, rowMajor(offsets.shape.size()), ElementType::I64);
    lowering.store(table, offsets.formula);
    Shape strides(rank);
    std::ranges::copy(table.strides, strides.begin() + static_cast<std::ptrdiff_t>(firstAxis));
    return {table.buffer, strides};
}

/// With axes of that shape, along which it stays in place, instead of `count` of its own.
View withAxesReplaced(View view, std::size_t first, std::size_t count, const Shape& shape) {
    const auto replace = [&](Shape& sizes, const Shape& others) {
        const auto place = sizes.begin() + static_cast<std::ptrdiff_t>(first);
        sizes.insert(sizes.erase(place, place + static_cast<std::ptrdiff_t>(count)), others.begin(), others.end());
    };
    replace(view.shape, shape);
    replace(view.strides, Shape(shape.size()));
    return view;
}

void setCopy(Lowering& lowering, const View& source) {
    const View output = lowering.allocateOutput(rowMajor(source.shape.size()));
    lowering.add(LoopNest{output, source});
    lowering.setOutput(output);
}

Size fromStart(const NodeView& view, const Size& index, const Size& size) {
    if (!view.isAtLeast(index, -size) || !view.isAtLeast(size - 1, index)) {
        view.conflict(concat("has the impossible index ", index.text()));
    }
    return index + size * isLess(index, 0);
}

void gather(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::size_t axis = view.axisOr(0);
    const Size& size = view.shape(0)[axis];
    const Shape& shape = lowering.outputShape();
    if (view.value(1).isKnown() && elementsOf(view.shape(1)) == 1) {
        const Size position = fromStart(view, view.sizes(1).front(), size);
        const Operand part =
            lowering.input(0).rearranged([&](const View& all) { return sliced(all, axis, position, 1); });
        lowering.setOutput(withShape(lowering, part, shape));
        return;
    }
    const View source = lowering.storedInput(0);
    if (view.value(1).constant && size.known()) {
        const auto position = [&](std::int64_t index) { return fromStart(view, index, size).fixed(); };
        const Taps taps{axis, 1, transformed(view.integers(1), position)};
        const View target = lowering.allocate(withAxesReplaced(source, axis, 1, {std::ssize(taps.positions)}).shape,
                                              Operand(source).order(), source.type);
        storeOverTaps(lowering, target, source, {taps});
        lowering.setOutput(withShape(lowering, target, shape));
        return;
    }
    const Operand positions = checkedPositions(lowering, lowering.input(1), size);
    View picked = withAxesReplaced(source, axis, 1, positions.shape);
    picked.lookups = {
        lookupOf(lowering, {positions.formula * whole(source.strides[axis]), positions.shape}, axis, shape.size())};
    setCopy(lowering, picked);
}

View elementsAt(Lowering& lowering, const View& data, std::size_t axis, const Operand& indices) {
    const NodeView view = lowering.node();
    view.require(indices.shape.size() == data.shape.size(), "has indices of another rank than its data");
    for (std::size_t other = 0; other < data.shape.size(); ++other) {
        view.require(other == axis || view.isAtLeast(data.shape[other], indices.shape[other]),
                     "has more indices than data");
    }
    return elementsAlong(lowering, data, axis, checkedPositions(lowering, indices, data.shape[axis]));
}

/// The parts of the data that the rows of the second input point at.
View slicesAt(Lowering& lowering, const View& data, std::size_t batches) {
    const NodeView view = lowering.node();
    const Operand indices = lowering.input(1);
    const std::size_t last = view.shape(1, 1).size() - 1;
    const std::int64_t depth = view.within("index length", indices.shape[last].fixed(), 0,
                                           std::ssize(data.shape) - static_cast<std::int64_t>(batches));
    const Shape rows(indices.shape.begin(), indices.shape.end() - 1);
    const auto afterBatches = static_cast<std::ptrdiff_t>(batches);
    view.require(view.agree(Shape(rows.begin(), rows.begin() + afterBatches),
                            Shape(data.shape.begin(), data.shape.begin() + afterBatches)),
                 "has indices for another batch than its data");
    Formula offset = whole(0);
    for (std::int64_t index = 0; index < depth; ++index) {
        const Operand column = indices.rearranged([&](const View& all) { return sliced(all, last, index, 1); });
        const Operand positions =
            checkedPositions(lowering, withShape(lowering, column, rows), data.shape[batches + index]);
        offset = lowering.bounded({offset + positions.formula * whole(data.strides[batches + index]), rows}).formula;
    }
    View slices = withAxesReplaced(data, batches, depth, {rows.begin() + afterBatches, rows.end()});
    slices.lookups = {lookupOf(lowering, {offset, rows}, 0, slices.shape.size())};
    return slices;
}

void gatherElements(Lowering& lowering) {
    const View data = lowering.storedInput(0);
    setCopy(lowering, elementsAt(lowering, data, lowering.node().axisOr(0), lowering.input(1)));
}

void gatherSlices(Lowering& lowering) {
    setCopy(lowering, slicesAt(lowering, lowering.storedInput(0), lowering.node().integer("batch_dims", 0)));
}

/// A TensorScatter writes each sample's rows from a position of its own on.
View rowsAt(Lowering& lowering, const View& cache) {
    const NodeView view = lowering.node();
    const std::size_t axis = view.axisOr(-2);
    const Shape& shape = view.shape(1, cache.shape.size());
    Shape ofSamples(shape.size(), 1);
    ofSamples.front() = shape.front();
    view.require(!view.has(2) || view.agree(elementsOf(view.shape(2)), shape.front()),
                 "does not have an index for each sample");
    const Formula first = view.has(2) ? withShape(lowering, lowering.input(2), ofSamples).formula : 0;
    Formula position = first + positionsAlong(shape, axis);
    if (view.text("mode", "linear") == "circular") {
        position = flooredRemainder(position, whole(cache.shape[axis]));
    }
    return elementsAt(lowering, cache, axis, {ifLess(position, 0, whole(cache.shape[axis]), position), shape});
}

/// Where an index comes twice, the later update is the last.
void scatter(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::string& op = view.node.op;
    const Operand data = lowering.input(0);
    const View output = lowering.allocateOutput(data.order());
    lowering.store(output, data.formula);
    const View places = op == "ScatterND"       ? slicesAt(lowering, output, 0)
                        : op == "TensorScatter" ? rowsAt(lowering, output)
                                                : elementsAt(lowering, output, view.axisOr(0), lowering.input(1));
    const Operand updates = lowering.input(op == "TensorScatter" ? 1 : 2);
    view.require(view.agree(updates.shape, places.shape), "has updates that do not fit its indices");
    Formula result = updates.formula.withViews([&](const View& read) { return broadcastTo(read, places.shape); });
    if (const std::string name = view.text("reduction", "none"); name != "none") {
        static const std::map<std::string, Operation> operations = {{"add", Operation::Add},
                                                                    {"mul", Operation::Multiply},
                                                                    {"max", Operation::Maximum},
                                                                    {"min", Operation::Minimum}};
        if (!operations.contains(name)) {
            throw Unsupported(concat("has the unknown reduction '", name, "'"));
        }
        result = {operations.at(name), {places, result}};
    }
    lowering.add(LoopNest{.target = places, .result = result, .inOrder = true});
    lowering.setOutput(output);
}

} // namespace

View elementsAlong(Lowering& lowering, const View& source, std::size_t axis, const Operand& positions) {
    View elements = source;
    elements.shape = positions.shape;
    elements.strides[axis] = 0;
    elements.lookups = {lookupOf(lowering, {positions.formula * whole(source.strides[axis]), positions.shape}, 0,
                                 positions.shape.size())};
    return elements;
}

LoweringRules indexingRules() {
    LoweringRules rules = {{"Gather", gather}, {"GatherElements", gatherElements}, {"GatherND", gatherSlices}};
    addRule(rules, scatter, {"Scatter", "ScatterElements", "ScatterND", "TensorScatter"});
    return rules;
}

} // namespace tw::network
