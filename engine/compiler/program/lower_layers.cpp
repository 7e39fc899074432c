// Calls of the tasks' kernels, with their operands in the layouts that those take.
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

/// A matmul's kernel has a matrix of each operand for each product of its batch.
std::vector<View> batchedInputs(Lowering& lowering, const Layer& layer, const Matmul& product) {
    const bool leftIsVector = lowering.node().shape(0).size() == 1;
    const Shape& result = lowering.outputShape();
    const auto batchOf = [&](ValueId id, const Size& rows, const Size& columns) {
        Shape shape(result.begin(), result.end() - (leftIsVector ? 1 : 2));
        shape.insert(shape.end(), {rows, columns});
        return lowering.dense({lowering.value(id).formula, shape}, rowMajor(shape.size()));
    };
    return {batchOf(layer.inputs[0], product.m, product.k), batchOf(layer.inputs[1], product.k, product.n)};
}

std::vector<View> lateConstantsOf(Lowering& lowering, const Layer& layer) {
    const Graph& graph = lowering.node().graph;
    std::vector<View> constants = transformed(layer.lateConstants, [&](ValueId id) {
        return lowering.denseValue(id, rowMajor(graph.values[id].shape.value().size()));
    });
    if (layer.slopeNode != none) {
        const std::int64_t channels = outputOf(layer.op).shape.back();
        constants.push_back(lowering.constant(slopesOf(graph, layer), {channels}));
    }
    return constants;
}

/// From one pixel to the next, if the image is some neighbouring channels of one that has its channels last.
std::optional<Size> pitchOf(const View& image) {
    Size pitch = image.shape[1];
    for (std::size_t axis = 0; axis < image.shape.size(); ++axis) {
        pitch = axis != 1 && image.shape[axis] != 1 ? image.strides[axis] : pitch;
    }
    if (pitch.least() < image.shape[1].most()) {
        return std::nullopt; // It is broadcast or mirrored.
    }
    Shape wide = image.shape;
    wide[1] = pitch;
    View slice = sliced(denseView(image.buffer, wide, channelsLast(wide.size())), 1, 0, image.shape[1]);
    slice.offset = image.offset;
    return isSameMemory(image, slice) ? std::optional(pitch) : std::nullopt;
}

/// The image where it lies, if a kernel that works on slices can read it there.
View sliceOrCopy(Lowering& lowering, ValueId id) {
    const Operand image = lowering.value(id);
    if (image.formula.view() != nullptr && pitchOf(lowering.stored(image))) {
        return lowering.stored(image);
    }
    return lowering.denseValue(id, channelsLast(image.shape.size()));
}

/// The call has the layer's inputs as the file has them.
void addCalls(Lowering& lowering, const Layer& layer, KernelCall call, const View& output) {
    const std::size_t moving = call.inputs.size();
    if (layer.op.format.hasIntegerSums()) {
        addRanges(lowering, layer, call);
    }
    lowering.repeat(layer.calls, [&](const Size& turn) {
        const std::vector<TensorInfo> tensors = inputsOf(layer.op);
        for (std::size_t index = 0; index < moving; ++index) {
            call.inputs[index].offset = call.inputs[index].offset + turn * tensors[index].elements();
        }
        call.output = output;
        call.output.offset = output.offset + turn * outputOf(layer.op).elements();
        lowering.add(call, layer);
    });
}

} // namespace

KernelCall callOf(const Layer& layer, std::size_t position) {
    return {.layer = position, .ops = kernelsOf(layer), .rows = layer.rows, .sizes = {layer.rows}};
}

void lowerLayer(Lowering& lowering, const std::vector<Layer>& layers, std::size_t position) {
    const Layer& layer = layers[position];
    const Graph& graph = lowering.node().graph;
    if (layer.attention) {
        lowerAttention(lowering, layer, position);
        return;
    }
    if (graph.nodes[layer.anchor].op == recurrenceOp) {
        lowerRecurrence(lowering, &layer, position);
        return;
    }
    const auto orderFor = [&](ValueId id) {
        const std::size_t rank = graph.values[id].shape->size();
        return std::holds_alternative<Conv2d>(layer.op.shape) ? channelsLast(rank) : rowMajor(rank);
    };
    KernelCall call = callOf(layer, position);
    if (const auto* product = std::get_if<Matmul>(&layer.op.shape);
        product != nullptr && layer.calls * product->batch != 1) {
        call.inputs = batchedInputs(lowering, layer, *product);
    } else if (layer.op.onSlices) {
        call.inputs = transformed(layer.inputs, [&](ValueId id) { return sliceOrCopy(lowering, id); });
    } else {
        call.inputs = transformed(layer.inputs, [&](ValueId id) { return lowering.denseValue(id, orderFor(id)); });
    }
    if (!layer.lateConstants.empty()) {
        call.lateConstants = lateConstantsOf(lowering, layer);
    }
    if (layer.isObserved) {
        observeInput(lowering, layer, call.inputs.front());
    }
    const View output = layer.op.onSlices
                            ? lowering.allocateOutput(orderFor(layer.output))
                            : lowering.allocate(lowering.outputShape(), orderFor(layer.output), layer.op.format.y);
    if (layer.op.onSlices) {
        call.sizes = {pitchOf(call.inputs.front()).value(), pitchOf(output).value(),
                      pitchOf(call.inputs.back()).value()};
    }
    std::vector<std::size_t> positions = layer.variants;
    positions.insert(positions.begin(), position);
    for (const std::size_t variant : positions) {
        const std::size_t firstStep = lowering.program().steps.size();
        call.layer = variant;
        call.ops = kernelsOf(layers[variant]);
        addCalls(lowering, layers[variant], call, output);
        if (positions.size() > 1) {
            lowering.markVariant(firstStep, position, layers[variant].op.format.type);
        }
    }
    lowering.setOutput(output);
}

} // namespace tw::network
