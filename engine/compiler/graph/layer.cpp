#include "engine/compiler/graph/layer.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/narrow_operands.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <numeric>

namespace tw::graph {
namespace {

void describeConv(const NodeView& view, Layer& layer) {
    const std::vector<ConvAxis> axes = convAxesOf(view);
    const Shape& input = view.shape(0);
    const ConvAxis height = axes.size() == 2 ? axes.front() : ConvAxis{1, 1};
    fixedSizes({input.begin() + 1, input.end()});
    layer.op.shape = Conv2d{input[0].known().value_or(1), input[1].fixed(), view.shape(1)[0].fixed(),
                            view.integer("group", 1),     height,           axes.back()};
    layer.calls = input[0].known() ? 1 : input[0];
    layer.op.epilogue.bias = view.has(2);
    if (!view.value(1).constant || (view.has(2) && !view.value(2).constant)) {
        layer.lateConstants = view.node.reads();
        layer.lateConstants.erase(layer.lateConstants.begin());
    }
}

void describeDense(Layer& layer, const Size& rows, std::int64_t n, std::int64_t k) {
    layer.rows = rows;
    layer.op.shape = Dense{0, n, k, !rows.known()};
    layer.op = kernelsOf(layer).back();
}

void describeProduct(const NodeView& view, Layer& layer) {
    const Shape& left = view.shape(0);
    const Shape& right = view.shape(1);
    const std::int64_t k = right[right.size() > 1 ? right.size() - 2 : 0].fixed();
    const std::int64_t n = right.size() > 1 ? right.back().fixed() : 1;
    const Shape& result = *view.graph.values[layer.output].shape;
    const Size rows = elementsOf(result) / n;
    // With one right matrix for the whole batch, the batch is just more rows.
    const bool oneRightMatrix = elementsOf(right) == k * n;
    if (oneRightMatrix && view.value(1).constant) {
        describeDense(layer, rows, n, k);
        return;
    }
    const std::int64_t m = oneRightMatrix ? rows.fixed() : left.size() > 1 ? left[left.size() - 2].fixed() : 1;
    const std::int64_t inOneCall =
        elementsOf(transformed(result, [](const Size& size) { return size.known().value_or(1); }));
    layer.op.shape = Matmul{inOneCall / n / m, m, n, k};
    layer.calls = elementsOf(result) / inOneCall;
    layer.inputs.push_back(view.node.input(1));
}

void describeRecurrence(const NodeView& view, Layer& layer) {
    if (!view.value(RecurrentWeights).constant) {
        throw NotKnown("runs as plain loops: its recurrent weights are no constant");
    }
    if (view.node.fileOp == "GRU" && view.integer("linear_before_reset", 0) == 0) {
        throw NotKnown("runs as plain loops: it resets its state before the product");
    }
    const Shape& weights = view.shape(RecurrentWeights);
    describeDense(layer, view.shape(Projected)[1], weights[1].fixed(), weights[0].fixed());
    layer.calls = view.shape(Projected)[0];
    layer.inputs = view.node.reads();
}

void requireTunable(const NodeView& view) {
    for (const std::size_t input : {0, 1}) {
        const ElementType type = view.value(input).type;
        if (type != ElementType::F32 && type != ElementType::I32 && type != ElementType::Unknown) {
            throw NotKnown(concat("runs as plain loops: it computes in ", longNameOf(type)));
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
    if (const std::string& why = view.graph.values[view.node.outputs.front()].whyUnknown; !why.empty()) {
        throw NotKnown("shape unknown: " + why);
    }
}

} // namespace

Shape AttentionParts::kernelSizes() const {
    const std::span leading = std::span(scores).first(scores.size() - 2);
    const std::size_t heads = leading.empty() ? 0 : 1;
    return {elementsOf(leading.first(leading.size() - heads)), elementsOf(leading.last(heads)),
            products[products.size() - 2], products.back()};
}

std::vector<ValueId> Layer::reads() const {
    std::vector<ValueId> all = inputs;
    all.insert(all.end(), lateConstants.begin(), lateConstants.end());
    all.insert(all.end(), {ofInput.scale, ofInput.zero, ofOutput.scale, ofOutput.zero});
    std::erase(all, none);
    return all;
}

std::int64_t rowsOf(const Operator& op) {
    const auto* attention = std::get_if<Attention>(&op.shape);
    return attention != nullptr ? attention->queries : std::get<Dense>(op.shape).m;
}

std::vector<Operator> kernelsOf(const Layer& layer) {
    const auto nearest = [](const Size& size, std::int64_t wanted) {
        return std::max<std::int64_t>(std::clamp(wanted, size.least(), size.most()), 1);
    };
    std::vector<Operator> kernels;
    // One row, few enough that the weights' way from memory is the limit, a few tiles, and plenty.
    for (const std::int64_t wanted : {1, 8, 32, 256}) {
        Operator op = layer.op;
        const std::int64_t rows = nearest(layer.rows, wanted);
        if (auto* dense = std::get_if<Dense>(&op.shape)) {
            dense->m = rows;
        } else if (auto* attention = std::get_if<Attention>(&op.shape)) {
            const Size keys = layer.attention->kernelSizes().back();
            attention->queries = rows;
            attention->keys = keys == layer.rows ? rows : nearest(keys, std::max<std::int64_t>(rows, 128));
        }
        if (kernels.empty() || kernels.back() != op) {
            kernels.push_back(op);
        }
    }
    return kernels;
}

std::vector<Task> tasksOf(const Model& model) {
    std::vector<Task> tasks;
    std::map<std::string, std::size_t> positions;
    for (const Layer& layer : model.layers) {
        for (const Operator& op : kernelsOf(layer)) {
            const auto [entry, isNew] = positions.emplace(specOf(op), tasks.size());
            if (isNew) {
                tasks.push_back(taskFor(op, 0));
            }
            tasks[entry->second].count +=
                std::max<std::int64_t>(1, std::midpoint(layer.calls.least(), layer.calls.most()));
        }
    }
    return tasks;
}

Layer bareLayer(const NodeView& view, NodeId id) {
    requireTunable(view);
    Layer layer{{}, id, {id}, {view.node.input(0)}, view.node.outputs.front()};
    try {
        const std::string& op = view.node.op;
        (op == "Conv" ? describeConv : op == "MatMul" ? describeProduct : describeRecurrence)(view, layer);
        validate(layer.op);
        findStoredOperands(view, layer);
    } catch (const NotFixed& problem) {
        throw NotKnown(concat("runs as plain loops: its kernel ", problem.what()));
    } catch (const InputError& error) {
        throw NotKnown(concat("runs as plain loops, beyond a kernel's limits: ", error.what()));
    }
    if (view.value(0).type == ElementType::I32 && !layer.op.format.hasIntegerSums()) {
        throw NotKnown("runs as plain loops: an integer kernel needs constant weights of bytes, one zero point for its "
                       "input, and at most two spatial axes, of fixed sizes");
    }
    return layer;
}

} // namespace tw::graph
