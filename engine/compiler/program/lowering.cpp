#include "engine/compiler/program/lowering.h"

#include "engine/base/text.h"

#include <algorithm>
#include <utility>

namespace tw::network {

Operand Operand::rearranged(const std::function<View(const View&)>& change) const {
    return {formula.withViews([&](const View& view) { return change(broadcastTo(view, shape)); }),
            change(viewOf(shape)).shape};
}

Axes Operand::order() const {
    for (const View* read : formula.reads()) {
        const View view = broadcastTo(*read, shape);
        if (std::ranges::equal(view.strides, shape, [](auto stride, auto size) { return stride != 0 || size == 1; })) {
            return orderOf(view);
        }
    }
    return rowMajor(shape.size());
}

Lowering::Lowering(const Model& model, const Usage& usage)
    : graph_(model.graph), usage_(usage), constants_(graph_, Constants::budgetForWeights) {
    for (const ValueId id : graph_.inputs) {
        const Value& input = graph_.values[id];
        // What is no tensor has no shape, and the nodes that read it are refused.
        const Shape shape = input.shape.value_or(Shape());
        const View view = allocate(shape, rowMajor(shape.size()));
        program_.buffers[view.buffer] = {Buffer::Place::Input, elementsOf(view.shape), program_.inputs.size()};
        program_.inputs.push_back({input.name, view.shape});
        setValue(id, view);
    }
}

void Lowering::begin(NodeId id) {
    current_ = id;
    origins_ = {id};
    stepsBefore_ = program_.steps.size();
}

Operand Lowering::value(ValueId id) {
    if (!hasValue(id)) {
        const Tensor& tensor = constants_.get(id);
        const Formula formula =
            tensor.size() == 1 ? Formula(tensor.floats().front()) : constant(tensor.floats(), tensor.shape);
        values_.emplace(id, Pending{{formula, tensor.shape}});
    }
    const Pending& pending = values_.at(id);
    origins_.insert(pending.nodes.begin(), pending.nodes.end());
    return pending.operand;
}

Operand Lowering::input(std::size_t index) {
    const NodeView view = node();
    view.shape(index);
    return value(view.node.input(index));
}

View Lowering::storedInput(std::size_t index) {
    const std::set<NodeId> origins = origins_;
    const Operand operand = input(index);
    origins_ = origins;
    return operand.formula.view() != nullptr ? stored(operand) : denseValue(node().node.input(index), operand.order());
}

View Lowering::denseValue(ValueId id, const Axes& order) {
    if (!copies_.contains({id, order})) {
        const std::set<NodeId> origins = std::exchange(origins_, {});
        moved_ = id;
        copies_.emplace(std::pair(id, order), dense(value(id), order));
        origins_ = origins;
    }
    return copies_.at({id, order});
}

const Shape& Lowering::outputShape(std::size_t index) const {
    const ValueId id = graph_.nodes[current_].outputs.at(index);
    if (id == none) {
        throw Unsupported("has an output without a name");
    }
    return *graph_.values[id].shape;
}

View Lowering::allocateOutput(const Axes& otherwise) {
    const bool convolved = usage_.demands[graph_.nodes[current_].outputs.front()].channelsLast;
    return allocate(outputShape(), convolved ? channelsLast(outputShape().size()) : otherwise);
}

void Lowering::setOutput(const Operand& operand, std::size_t index) {
    const std::vector<ValueId>& outputs = graph_.nodes[current_].outputs;
    if (index < outputs.size() && outputs[index] != none && usage_.demands[outputs[index]].needed) {
        setValue(outputs[index], operand);
    }
}

void Lowering::setValue(ValueId id, Operand operand) {
    const Demand& demand = usage_.demands[id];
    moved_ = id;
    if (!demand.fusable && !operand.formula.reads().empty() && operand.formula.view() == nullptr) {
        operand = dense(operand, demand.channelsLast ? channelsLast(operand.shape.size()) : operand.order());
    }
    operand = bounded(operand);
    // A value that the node has written to memory owes it nothing more.
    if (operand.formula.view() != nullptr && program_.steps.size() > stepsBefore_) {
        origins_.clear();
    }
    writeOutputs(id, operand);
    values_.insert_or_assign(id, Pending{operand, origins_});
}

void Lowering::writeOutputs(ValueId id, const Operand& operand) {
    const Axes order = rowMajor(operand.shape.size());
    const Buffer output{Buffer::Place::Output, elementsOf(operand.shape)};
    const View* view = operand.formula.view();
    for (std::size_t position = 0; position < graph_.outputs.size(); ++position) {
        if (graph_.outputs[position] != id) {
            continue;
        }
        // A buffer that holds just the output moves there, so that its steps write it in place.
        const bool moves = view != nullptr && view->offset == 0 && isDense(broadcastTo(*view, operand.shape), order) &&
                           program_.buffers[view->buffer].place == Buffer::Place::Scratch &&
                           program_.buffers[view->buffer].floats == output.floats;
        const View target = moves ? *view : allocate(operand.shape, order);
        program_.buffers[target.buffer] = output;
        program_.buffers[target.buffer].position = position;
        if (!moves) {
            moved_ = id;
            store(target, operand.formula);
        }
    }
}

View Lowering::allocate(const Shape& shape, const Axes& order) {
    program_.buffers.push_back({Buffer::Place::Scratch, elementsOf(shape)});
    return denseView(program_.buffers.size() - 1, shape, order);
}

View Lowering::constant(std::vector<float> values, const Shape& shape) {
    program_.buffers.push_back({Buffer::Place::Weights, std::ssize(values), 0, std::move(values)});
    return denseView(program_.buffers.size() - 1, shape, rowMajor(shape.size()));
}

void Lowering::store(const View& target, const Formula& formula) {
    add(LoopNest{target, formula.withViews([&](const View& view) { return broadcastTo(view, target.shape); })});
}

View Lowering::stored(const Operand& operand) {
    const View* view = operand.formula.view();
    return view != nullptr ? broadcastTo(*view, operand.shape) : dense(operand, operand.order());
}

View Lowering::dense(const Operand& operand, const Axes& order) {
    if (operand.formula.view() != nullptr && isDense(stored(operand), order)) {
        return stored(operand);
    }
    View target = allocate(operand.shape, order);
    store(target, operand.formula);
    return target;
}

Operand Lowering::bounded(const Operand& operand) {
    // Each read takes a register for its address.
    constexpr std::size_t mostReads = 8;
    constexpr std::size_t mostTerms = 128;
    const bool fits = operand.formula.reads().size() <= mostReads && operand.formula.terms().size() <= mostTerms;
    return fits ? operand : stored(operand);
}

std::string Lowering::operatorsOf(const std::set<NodeId>& nodes) const {
    std::vector<std::string> ops;
    for (const NodeId id : nodes) {
        if (std::ranges::count(ops, graph_.nodes[id].fileOp) == 0) {
            ops.push_back(graph_.nodes[id].fileOp);
        }
    }
    return join(ops, "+");
}

void Lowering::add(LoopNest nest) {
    if (elementsOf(nest.target.shape) == 0) {
        return;
    }
    if (origins_.empty()) {
        program_.steps.push_back({graph_.values[moved_].name, "Layout", std::move(nest)});
    } else {
        program_.steps.push_back({graph_.nodes[*origins_.rbegin()].name, operatorsOf(origins_), std::move(nest)});
    }
}

void Lowering::add(KernelCall call, const Layer& layer) {
    program_.steps.push_back(
        {graph_.nodes[layer.anchor].name, operatorsOf({layer.nodes.begin(), layer.nodes.end()}), std::move(call)});
}

Program Lowering::finish() {
    origins_.clear();
    for (const ValueId id : graph_.outputs) {
        const Value& output = graph_.values[id];
        program_.outputs.push_back({output.name, *output.shape});
    }
    for (const ValueId id : std::set(graph_.outputs.begin(), graph_.outputs.end())) {
        if (graph_.values[id].constant) {
            writeOutputs(id, value(id));
        }
    }
    return std::move(program_);
}

} // namespace tw::network
