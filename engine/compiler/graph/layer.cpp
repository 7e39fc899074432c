#include "engine/compiler/graph/layer.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

namespace tw::graph {
namespace {

void describeConv(const NodeView& view, Layer& layer) {
    const std::vector<ConvAxis> axes = convAxesOf(view);
    const Shape& input = view.shape(0);
    const ConvAxis height = axes.size() == 2 ? axes.front() : ConvAxis{1, 1};
    layer.op.shape = Conv2d{input[0], input[1], view.shape(1)[0], view.integer("group", 1), height, axes.back()};
    layer.op.epilogue.bias = view.has(2);
    if (!view.value(1).constant || (view.has(2) && !view.value(2).constant)) {
        layer.lateConstants = view.node.reads();
        layer.lateConstants.erase(layer.lateConstants.begin());
    }
}

void describeProduct(const NodeView& view, Layer& layer) {
    const Shape& left = view.shape(0);
    const Shape& right = view.shape(1);
    const std::int64_t k = left.back();
    const std::int64_t n = right.size() > 1 ? right.back() : 1;
    const std::int64_t rows = elementsOf(*view.graph.values[layer.output].shape) / n;
    // With one right matrix for the whole batch, the batch is just more rows.
    const bool oneRightMatrix = elementsOf(right) == k * n;
    if (oneRightMatrix && view.value(1).constant) {
        layer.op.shape = Dense{rows, n, k};
        return;
    }
    const std::int64_t m = oneRightMatrix ? rows : left.size() > 1 ? left[left.size() - 2] : 1;
    layer.op.shape = Matmul{rows / m, m, n, k};
    layer.inputs.push_back(view.node.input(1));
}

void requireTunable(const NodeView& view) {
    for (const std::size_t input : {0, 1}) {
        const ElementType type = view.value(input).type;
        if (type != ElementType::F32 && type != ElementType::Unknown) {
            throw NotKnown(concat("not float32: it computes in ", longNameOf(type)));
        }
    }
    for (const std::size_t input : {0, 1}) {
        if (!view.value(input).shape) {
            throw NotKnown("shape unknown: " + view.value(input).whyUnknown);
        }
        if (elementsOf(view.shape(input)) == 0) {
            throw NotKnown("has an empty operand");
        }
    }
    if (view.value(0).type == ElementType::Unknown && view.value(1).type == ElementType::Unknown) {
        throw NotKnown("type unknown: the file does not say what its operands hold");
    }
    if (view.node.op == "Conv" && view.shape(0).size() > 4) {
        throw NotKnown(concat("a ", view.shape(0).size() - 2, "-D convolution; only 1-D and 2-D ones are tuned"));
    }
}

} // namespace

Layer bareLayer(const NodeView& view, NodeId id) {
    requireTunable(view);
    Layer layer{{}, id, {id}, {view.node.input(0)}, view.node.outputs.front()};
    if (view.node.op == "Conv") {
        describeConv(view, layer);
    } else {
        describeProduct(view, layer);
    }
    try {
        validate(layer.op);
    } catch (const InputError& error) {
        throw NotKnown(concat("beyond a kernel's limits: ", error.what()));
    }
    return layer;
}

} // namespace tw::graph
