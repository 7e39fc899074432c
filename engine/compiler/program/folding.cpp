#include "engine/compiler/program/folding.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"

namespace tw::network {
namespace {

/// Where each output is left, densely.
std::map<ValueId, View> lowerAlone(Lowering& lowering, const Graph& graph, NodeId id) {
    const Node& node = graph.nodes[id];
    lowering.begin(id);
    std::vector<ValueId> outputs = node.outputs;
    std::erase(outputs, none);
    if (std::ranges::any_of(outputs, [&](ValueId output) { return elementsOf(*graph.values[output].shape) != 0; })) {
        loweringRules().at(node.op)(lowering);
    }
    std::map<ValueId, View> views;
    for (const ValueId output : outputs) {
        const Shape& shape = *graph.values[output].shape;
        if (elementsOf(shape) == 0) {
            lowering.setValue(output, {0, shape});
        } else if (!lowering.hasValue(output)) {
            throw Unsupported("has an output that is not supported");
        }
        views.emplace(output, lowering.dense(lowering.value(output), rowMajor(shape.size())));
    }
    return views;
}

/// The elements that it holds and computes, which is at most maxElements.
std::int64_t workOf(const Program& program) {
    std::int64_t work = 0;
    for (const Buffer& buffer : program.buffers) {
        work = std::min(work + (buffer.place == Buffer::Place::Scratch ? buffer.elements.most() : 0), maxElements);
    }
    for (const Step& step : program.steps) {
        for (const LoopNest* nest : step.nests()) {
            const Shape extents = joined(joined(nest->target.shape, nest->reducedExtents), {step.turns});
            work = std::min(work + elementsOf(largestSizes(extents)), maxElements);
        }
    }
    return work;
}

} // namespace

bool canFold(const Graph& graph, NodeId id, Constants& constants) {
    const Node& node = graph.nodes[id];
    const auto isComputed = [&](ValueId value) { return value == none || bytesOf(graph.values[value].type) != 0; };
    if (!loweringRules().contains(node.op) || !std::ranges::all_of(valuesReadBy(node), isComputed) ||
        !std::ranges::all_of(node.outputs, isComputed)) {
        return false;
    }
    try {
        Lowering lowering(graph, constants);
        lowerAlone(lowering, graph, id);
        // Seconds here are milliseconds in a kernel.
        constexpr std::int64_t largestProduct = 1 << 30;
        return (node.op != "Conv" && node.op != "MatMul") || workOf(lowering.program()) <= largestProduct;
    } catch (const Unsupported&) {
        return false;
    } catch (const NotKnown&) {
        // It reads a constant that is in a missing file, or too large to compute just for the shapes.
        return std::ranges::all_of(valuesReadBy(node), [&](ValueId value) { return graph.values[value].constant; });
    } catch (const InputError&) {
        return false;
    }
}

std::map<ValueId, Contents> fold(const Graph& graph, NodeId id, Constants& constants) {
    const Node& node = graph.nodes[id];
    Lowering lowering(graph, constants);
    std::map<ValueId, View> views;
    try {
        views = lowerAlone(lowering, graph, id);
    } catch (const Unsupported& problem) {
        throw NotKnown(concat(describe(node), " ", problem.what()));
    }
    constants.spend(workOf(lowering.program()), node.outputs.front());
    Interpreter interpreter(lowering.program(), constants);
    if (!interpreter.run()) {
        throw NotKnown(describe(node) + " has an index outside its table, or divides an integer by zero");
    }
    std::map<ValueId, Contents> outputs;
    for (const auto& [output, view] : views) {
        Contents& contents = outputs[output] = interpreter.contentsOf(view);
        contents.tensor = converted(std::move(contents.tensor), graph.values[output].type);
    }
    return outputs;
}

} // namespace tw::network
