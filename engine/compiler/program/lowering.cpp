#include "engine/compiler/program/lowering.h"

#include "engine/base/text.h"
#include "engine/compiler/program/approximations.h"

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
        if (std::ranges::equal(view.strides, shape,
                               [](const Size& stride, const Size& size) { return stride != 0 || size == 1; })) {
            return orderOf(view);
        }
    }
    return rowMajor(shape.size());
}

bool Operand::isLight() const {
    constexpr std::size_t mostTerms = 48;
    const auto isCheap = [&](const Term* term) {
        std::int64_t distinct = 1;
        for (std::size_t axis = 0; axis < term->view.shape.size(); ++axis) {
            distinct *= term->view.strides[axis] == 0 ? 1 : term->view.shape[axis].most();
        }
        const Operation operation = term->operation;
        return operation == Operation::Read ? term->view.buffer == counting || 8 * distinct <= elementsOf(shape).most()
                                            : operation < Operation::Round && operation != Operation::Power &&
                                                  operation != Operation::Divide && operation != Operation::Remainder;
    };
    const std::vector<const Term*> terms = formula.terms();
    return terms.size() <= mostTerms && std::ranges::all_of(terms, isCheap);
}

Lowering::Lowering(const Graph& graph, Constants& constants, const Usage* usage)
    : graph_(graph), usage_(usage), constants_(constants) {
    for (std::size_t position = 0; usage_ != nullptr && position < graph_.inputs.size(); ++position) {
        const Value& input = graph_.values[graph_.inputs[position]];
        // What is no tensor has no shape, and the nodes that read it are refused.
        const Shape shape = input.shape.value_or(Shape());
        const View view = allocate(shape, rowMajor(shape.size()), input.type);
        program_.buffers[view.buffer].place = Buffer::Place::Input;
        program_.buffers[view.buffer].position = position;
        program_.inputs.push_back({input.name, input.type, shape});
        setValue(graph_.inputs[position], view);
    }
}

void Lowering::begin(NodeId id) {
    current_ = id;
    origins_ = {id};
    stepsBefore_ = program_.steps.size();
}

Operand Lowering::knownValue(ValueId id) {
    const Value& value = graph_.values[id];
    const Shape& shape = value.shape.value();
    if (value.sizes) {
        return {convert(listOf(*value.sizes, shape).formula, value.type), shape};
    }
    if (usage_ != nullptr && elementsOf(shape) == 1) {
        return {constantOf(constants_.get(id)), shape};
    }
    program_.buffers.push_back({Buffer::Place::Weights, value.type, elementsOf(shape), 0, id});
    return denseView(program_.buffers.size() - 1, shape, rowMajor(shape.size()), value.type);
}

Operand Lowering::listOf(const Shape& sizes, const Shape& shape) {
    if (sizes.size() == 1) {
        return {whole(sizes.front()), shape};
    }
    const View list = allocate({std::ssize(sizes)}, rowMajor(1), ElementType::I64);
    repeat(1, [&](const Size& /*turn*/) {
        for (std::int64_t index = 0; index < std::ssize(sizes); ++index) {
            store(sliced(list, 0, index, 1), whole(sizes[index]));
        }
    });
    return reshaped(list, shape).value();
}

Operand Lowering::value(ValueId id) {
    if (!hasValue(id)) {
        values_.emplace(id, Pending{knownValue(id)});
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

View Lowering::homeOf(ValueId id) {
    if (!homes_.contains(id)) {
        const Home& home = usage_->homes.at(id);
        const Shape& shape = graph_.values[id].shape.value();
        homes_.emplace(id, home.whole == none ? allocate(shape, channelsLast(shape.size()))
                                              : sliced(homeOf(home.whole), 1, home.firstChannel, shape[1]));
    }
    return homes_.at(id);
}

View Lowering::allocateOutput(const Axes& otherwise) {
    const ValueId id = graph_.nodes[current_].outputs.front();
    if (usage_ != nullptr && usage_->homes.contains(id)) {
        return homeOf(id);
    }
    const bool convolved = demandOf(id).channelsLast;
    return allocate(outputShape(), convolved ? channelsLast(outputShape().size()) : otherwise, outputType());
}

void Lowering::setOutput(const Operand& operand, std::size_t index) {
    const std::vector<ValueId>& outputs = graph_.nodes[current_].outputs;
    if (index < outputs.size() && outputs[index] != none && demandOf(outputs[index]).needed) {
        setValue(outputs[index], operand);
    }
}

void Lowering::setValue(ValueId id, Operand operand) {
    const Demand demand = demandOf(id);
    // Where a condition makes two sizes equal, the graph's spelling counts.
    operand = {convert(operand.formula, graph_.values[id].type), graph_.values[id].shape.value_or(operand.shape)};
    requireGenerated(operand.formula);
    moved_ = id;
    if (!demand.fusable && !operand.isLight() && operand.formula.view() == nullptr) {
        operand = dense(operand, demand.channelsLast ? channelsLast(operand.shape.size()) : operand.order());
    }
    operand = bounded(operand);
    // A value that the node has written to memory owes it nothing more.
    if (operand.formula.view() != nullptr && program_.steps.size() > stepsBefore_) {
        origins_.clear();
    }
    if (usage_ != nullptr) {
        writeOutputs(id, operand);
    }
    values_.insert_or_assign(id, Pending{operand, origins_});
}

void Lowering::requireGenerated(const Formula& formula) const {
    if (usage_ != nullptr &&
        !std::ranges::all_of(formula.terms(), [](const Term* term) { return canBeGenerated(*term); })) {
        throw Unsupported("needs a function in float64, which only constants have");
    }
}

void Lowering::writeOutputs(ValueId id, const Operand& operand) {
    const Axes order = rowMajor(operand.shape.size());
    const Buffer output{Buffer::Place::Output, graph_.values[id].type, elementsOf(operand.shape)};
    const View* view = operand.formula.view();
    for (std::size_t position = 0; position < graph_.outputs.size(); ++position) {
        if (graph_.outputs[position] != id) {
            continue;
        }
        // A buffer that holds just the output moves there, so that its steps write it in place.
        const bool moves = view != nullptr && view->offset == 0 && isDense(broadcastTo(*view, operand.shape), order) &&
                           program_.buffers[view->buffer].place == Buffer::Place::Scratch &&
                           program_.buffers[view->buffer].elements == output.elements;
        const View target = moves ? *view : allocate(operand.shape, order, output.type);
        program_.buffers[target.buffer] = output;
        program_.buffers[target.buffer].position = position;
        if (!moves) {
            moved_ = id;
            store(target, operand.formula);
        }
    }
}

View Lowering::allocate(const Shape& shape, const Axes& order, ElementType type) {
    if (!isSane(largestSizes(shape))) {
        throw Unsupported("needs more room than memory can hold");
    }
    // A narrow float is rounded once, as its node's output.
    type = usage_ == nullptr && isNarrowFloat(type) ? ElementType::F32 : type;
    program_.buffers.push_back({Buffer::Place::Scratch, type, elementsOf(shape)});
    return denseView(program_.buffers.size() - 1, shape, order, type);
}

View Lowering::addOutput(const std::string& name, const Shape& shape) {
    View view = allocate(shape, rowMajor(shape.size()));
    program_.buffers[view.buffer].place = Buffer::Place::Output;
    program_.buffers[view.buffer].position = graph_.outputs.size() + program_.outputs.size();
    program_.outputs.push_back({name, ElementType::F32, shape});
    return view;
}

View Lowering::constant(Tensor tensor) {
    program_.buffers.push_back(
        {Buffer::Place::Weights, tensor.type, std::ssize(tensor), 0, none, std::move(tensor.bytes)});
    return denseView(program_.buffers.size() - 1, shapeOf(tensor.shape), rowMajor(tensor.shape.size()), tensor.type);
}

View Lowering::constant(const std::vector<float>& values, const Shape& shape) {
    return constant(tensorOf({ElementType::F32, fixedSizes(shape)}, values));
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
    View target = allocate(operand.shape, order, operand.formula.type());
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
    nest.result = convert(nest.result, nest.target.type);
    requireGenerated(nest.term);
    requireGenerated(nest.result);
    Step step = origins_.empty() ? Step{graph_.values[moved_].name, "Layout"}
                                 : Step{graph_.nodes[*origins_.rbegin()].name, operatorsOf(origins_)};
    step.works.emplace_back(std::move(nest));
    program_.steps.push_back(std::move(step));
}

void Lowering::add(KernelCall call, const Layer& layer) {
    const auto isOtherType = [](const View& view) { return view.type != ElementType::F32; };
    if (!std::ranges::equal(call.inputs, inputsOf(layer.op), {}, &View::type, &TensorInfo::type) ||
        std::ranges::any_of(call.lateConstants, isOtherType)) {
        throw Unsupported("mixes float32 with another type");
    }
    program_.steps.push_back({graph_.nodes[layer.anchor].name, operatorsOf({layer.nodes.begin(), layer.nodes.end()})});
    program_.steps.back().works.emplace_back(std::move(call));
}

void Lowering::require(const Operand& truths) {
    if (!status_) {
        status_ = allocate({}, {}, ElementType::I32);
        program_.buffers[status_->buffer].place = Buffer::Place::Status;
    }
    const Formula fails = convert(!truths.formula, ElementType::I32);
    add(LoopNest{*status_, atLeast(*status_, total(ElementType::I32)), truths.shape, Reduction::Maximum,
                 fails.withViews([&](const View& view) { return broadcastTo(view, truths.shape); })});
}

void Lowering::repeat(const Size& turns, const std::function<void(const Size& turn)>& body) {
    std::vector<Step>& steps = program_.steps;
    const std::ptrdiff_t first = std::ssize(steps);
    body(Size::open("", turnSlot, 0, std::max<std::int64_t>(turns.most() - 1, 0)));
    Step merged{.turns = turns};
    for (Step& step : std::span(steps).subspan(first)) {
        if (merged.call() == nullptr) {
            merged.name = step.name;
            merged.op = step.op;
        }
        std::ranges::move(step.works, std::back_inserter(merged.works));
    }
    steps.erase(steps.begin() + first, steps.end());
    if (!merged.works.empty()) {
        steps.push_back(std::move(merged));
    }
}

void Lowering::markVariant(std::size_t firstStep, std::size_t layer, Precision precision) {
    for (Step& step : std::span(program_.steps).subspan(firstStep)) {
        step.variant = {layer, precision};
    }
}

Program Lowering::finish() {
    origins_.clear();
    const std::vector<ModelTensor> own = transformed(graph_.outputs, [&](ValueId id) {
        const Value& output = graph_.values[id];
        return ModelTensor{output.name, output.type, *output.shape};
    });
    program_.outputs.insert(program_.outputs.begin(), own.begin(), own.end());
    for (const ValueId id : std::set(graph_.outputs.begin(), graph_.outputs.end())) {
        if (graph_.values[id].isKnown()) {
            moved_ = id;
            writeOutputs(id, value(id));
        }
    }
    program_.openSizes = graph_.openSizes;
    program_.conditions = graph_.conditions;
    return std::move(program_);
}

} // namespace tw::network
