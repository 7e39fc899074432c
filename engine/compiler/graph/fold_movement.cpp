// Folding of the operators that make, select or rearrange elements.
#include "engine/compiler/graph/rules.h"

#include <algorithm>

namespace tw::graph {
namespace {

void appendRun(Tensor& target, const Tensor& source, std::int64_t start, std::int64_t count) {
    withListFor(source.type, [&](auto list) {
        const auto first = (source.*list).begin() + start;
        (target.*list).insert((target.*list).end(), first, first + count);
    });
}

Tensor sameElements(const NodeView& view, const Value& /*output*/) {
    return view.constant(0);
}

Tensor shapeOfInput(const NodeView& view, const Value& /*output*/) {
    return {ElementType::I64, {}, {}, sizesOf(view)};
}

Tensor sizeOfInput(const NodeView& view, const Value& /*output*/) {
    return {ElementType::I64, {}, {}, {elementsOf(view.shape(0))}};
}

Tensor constantOfShape(const NodeView& view, const Value& output) {
    const auto* given = view.node.attribute<StoredTensor>("value");
    view.require(given == nullptr || elementsOf(given->shape) == 1, "needs one value to fill with");
    const Tensor fill = given != nullptr ? load(*given, view.graph.path) : Tensor{ElementType::F32, {}, {0}, {}};
    return strided(fill, {elementsOf(*output.shape)}, {0});
}

Tensor range(const NodeView& view, const Value& output) {
    Tensor result{output.type};
    for (std::int64_t index = 0; index < output.shape->front(); ++index) {
        if (isFloat(output.type)) {
            appendReal(result, view.scalar(0) + static_cast<double>(index) * view.scalar(2));
        } else {
            const auto offset = static_cast<std::uint64_t>(index) * view.integers(2).front();
            result.integers.push_back(static_cast<std::int64_t>(view.integers(0).front() + offset));
        }
    }
    return result;
}

Tensor transpose(const NodeView& view, const Value& output) {
    const Integers inputStrides = stridesOf(view.shape(0));
    Integers strides;
    for (const std::size_t axis : permutationOf(view)) {
        strides.push_back(inputStrides[axis]);
    }
    return strided(view.constant(0), *output.shape, strides);
}

Tensor slice(const NodeView& view, const Value& output) {
    const std::vector<SliceRange> ranges = sliceRangesOf(view);
    Integers strides = stridesOf(view.shape(0));
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
        offset += ranges[axis].start * strides[axis];
        strides[axis] *= ranges[axis].step;
    }
    return strided(view.constant(0), *output.shape, strides, offset);
}

Tensor splitUp(const NodeView& view, const Value& output) {
    const Integers strides = stridesOf(view.shape(0));
    const std::size_t axis = view.axis(view.integer("axis", 0), strides.size());
    std::int64_t start = 0;
    for (const ValueId id : view.node.outputs) {
        view.require(id != none, "has an output without a name");
        if (&view.graph.values[id] == &output) {
            break;
        }
        start += view.graph.values[id].shape->at(axis);
    }
    return strided(view.constant(0), *output.shape, strides, start * strides[axis]);
}

Tensor expand(const NodeView& view, const Value& output) {
    return stretched(view.constant(0), *output.shape);
}

Tensor tile(const NodeView& view, const Value& /*output*/) {
    // Each axis becomes two: the repeats, which do not advance, and the axis itself.
    const Shape& input = view.shape(0);
    const Integers inputStrides = stridesOf(input);
    Shape shape;
    Integers strides;
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
        shape.insert(shape.end(), {view.integers(1)[axis], input[axis]});
        strides.insert(strides.end(), {0, inputStrides[axis]});
    }
    return strided(view.constant(0), shape, strides);
}

Tensor concatenate(const NodeView& view, const Value& output) {
    const std::span shape(*output.shape);
    const std::size_t axis = view.axis(view.integer("axis", 0), shape.size());
    const std::int64_t rows = elementsOf(shape.first(axis));
    std::vector<const Tensor*> parts;
    for (std::size_t input = 0; input < view.node.inputs.size(); ++input) {
        view.require(view.value(input).type == output.type, "joins tensors of different types");
        if (view.constant(input).size() > 0) {
            parts.push_back(&view.constant(input));
        }
    }
    Tensor result{output.type};
    for (std::int64_t row = 0; row < rows; ++row) {
        for (const Tensor* part : parts) {
            const std::int64_t length = std::ssize(*part) / rows;
            appendRun(result, *part, row * length, length);
        }
    }
    return result;
}

Tensor gather(const NodeView& view, const Value& /*output*/) {
    const Tensor& data = view.constant(0);
    const std::span shape(data.shape);
    const std::size_t axis = view.axis(view.integer("axis", 0), shape.size());
    const std::int64_t size = shape[axis];
    const std::int64_t length = elementsOf(shape.subspan(axis + 1));
    Tensor result{data.type};
    for (std::int64_t row = 0; row < elementsOf(shape.first(axis)); ++row) {
        for (const std::int64_t index : view.integers(1)) {
            const std::int64_t position = (view.within("index", index, -size, size - 1) + size) % size;
            appendRun(result, data, (row * size + position) * length, length);
        }
    }
    return result;
}

Tensor fillOf(const NodeView& pad) {
    if (pad.has(2) && elementsOf(pad.shape(2)) > 0) {
        pad.require(pad.value(2).type == pad.value(0).type, "fills with another type than its input's");
        return pad.constant(2);
    }
    const float value = pad.node.attributeOr("value", 0.0F);
    return {pad.value(0).type, {}, {value}, {0}, {value}};
}

Tensor padded(const NodeView& view, const Value& output) {
    const Tensor& input = view.constant(0);
    const Tensor fill = fillOf(view);
    const Integers pads = padsOf(view);
    const Integers strides = stridesOf(input.shape);
    const Integers outputStrides = stridesOf(*output.shape);
    const bool fills = view.text("mode", "constant") == "constant";
    Tensor result{output.type};
    for (std::int64_t index = 0; index < elementsOf(*output.shape); ++index) {
        std::int64_t source = 0;
        bool inside = true;
        for (std::size_t axis = 0; axis < strides.size(); ++axis) {
            // A negative pad crops, before anything is repeated.
            const std::int64_t start = std::max<std::int64_t>(0, -pads[axis]);
            const std::int64_t size =
                input.shape[axis] - start + std::min<std::int64_t>(0, pads[strides.size() + axis]);
            const std::int64_t position = index / outputStrides[axis] % (*output.shape)[axis] - pads[axis] - start;
            inside = inside && (!fills || (position >= 0 && position < size));
            source += inside ? (start + (fills ? position : paddedFrom(view, position, size))) * strides[axis] : 0;
        }
        appendRun(result, inside ? input : fill, inside ? source : 0, 1);
    }
    return result;
}

Tensor scatterNd(const NodeView& view, const Value& output) {
    if (view.text("reduction", "none") != "none") {
        view.notKnown("combines its updates with its data");
    }
    Tensor result = view.constant(0);
    const Tensor& updates = view.constant(2);
    const Integers& indices = view.integers(1);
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
            place = place * size + (view.within("index", indices[run * depth + axis], -size, size - 1) + size) % size;
        }
        withListFor(result.type, [&](auto list) {
            std::copy_n((updates.*list).begin() + run * length, length, (result.*list).begin() + place * length);
        });
    }
    return result;
}

} // namespace

FoldRules movementFolds() {
    FoldRules rules = {{"Concat", concatenate},  {"ConstantOfShape", constantOfShape},
                       {"Expand", expand},       {"Gather", gather},
                       {"Range", range},         {"Shape", shapeOfInput},
                       {"Size", sizeOfInput},    {"Slice", slice},
                       {"Split", splitUp},       {"Tile", tile},
                       {"Transpose", transpose}, {"Pad", padded},
                       {"ScatterND", scatterNd}};
    addRule(rules, sameElements, {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"});
    return rules;
}

} // namespace tw::graph
