#pragma once

#include "engine/compiler/program/program.h"
#include "engine/compiler/program/usage.h"

#include <functional>
#include <map>
#include <set>
#include <stdexcept>
#include <string>

namespace tw::network {

/// A node cannot be compiled. The text continues a sentence that starts with the node.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A tensor that need not be in memory yet. Its formula's views broadcast to its shape.
struct Operand {
    Operand(Formula formula, Shape shape) : formula(std::move(formula)), shape(std::move(shape)) {}
    Operand(const View& view) : formula(view), shape(view.shape) {}

    /// The same formula over other elements. `change` is given each view in the operand's whole shape.
    Operand rearranged(const std::function<View(const View&)>& change) const;

    /// The order in memory of the view that has an element for each of its own, or else row-major.
    Axes order() const;

    /// Whether it is cheap to compute and far larger than all that it reads, as a mask is. Such an operand is computed
    /// anew wherever it is needed.
    bool isLight() const;

    Formula formula;
    Shape shape;
};

/// Writes a Program, node by node. The rules in lowering_rules.h work through it.
class Lowering {
public:
    /// Without a usage it is for the interpreter, which runs one node in any type, and wants all its outputs.
    Lowering(const Graph& graph, Constants& constants, const Usage* usage = nullptr);

    /// Makes it the current node. Steps are named after it, and after the nodes whose formulas it takes in.
    void begin(NodeId id);
    NodeView node() { return {graph_, graph_.nodes[current_], constants_}; }

    Operand input(std::size_t index);
    /// For an input that is read more than once, or not in step with the output.
    View storedInput(std::size_t index);
    /// Keeps a copy that it had to make for the value's other readers.
    View denseValue(ValueId id, const Axes& order);
    Operand value(ValueId id);
    const Tensor& constantInput(std::size_t index) { return constants_.get(node().node.input(index)); }

    const Shape& outputShape(std::size_t index = 0) const;
    ElementType outputType() const { return graph_.values[graph_.nodes[current_].outputs.front()].type; }
    /// Room for the first output: its home, or laid out for its readers, or else in the given order.
    View allocateOutput(const Axes& otherwise);
    void setOutput(const Operand& operand, std::size_t index = 0);
    void setValue(ValueId id, Operand operand);
    bool hasValue(ValueId id) const { return values_.contains(id); }
    Demand demandOf(ValueId id) const { return usage_ != nullptr ? usage_->demands[id] : Demand{true, true}; }

    View allocate(const Shape& shape, const Axes& order, ElementType type = ElementType::F32);
    /// Room for a float32 output after the model's own.
    View addOutput(const std::string& name, const Shape& shape);
    View constant(Tensor tensor);
    View constant(const std::vector<float>& values, const Shape& shape);
    /// The int64 tensor of that shape that holds them.
    Operand listOf(const Shape& sizes, const Shape& shape);

    /// Adds the step that writes the formula's elements.
    void store(const View& target, const Formula& formula);
    /// These add a step only if the operand is not in memory already, or not in that order.
    View stored(const Operand& operand);
    View dense(const Operand& operand, const Axes& order);
    /// The operand, stored if its formula has grown as long as one loop should hold.
    Operand bounded(const Operand& operand);

    void add(LoopNest nest);
    void add(KernelCall call, const Layer& layer);
    /// Adds the step that fails the call unless every element is true. The call goes on, so the steps that follow must
    /// be safe all the same.
    void require(const Operand& truths);
    /// What the body adds becomes one step, which is done so many times. It must ask for no input that it has not had.
    void repeat(const Size& turns, const std::function<void(const Size& turn)>& body);

    /// Sets Step::variant from that step on.
    void markVariant(std::size_t firstStep, std::size_t layer, Precision precision);

    const Program& program() const { return program_; }
    Program finish();

private:
    /// A value, with the nodes whose work on it is still to be done.
    struct Pending {
        Operand operand;
        std::set<NodeId> nodes;
    };

    View homeOf(ValueId id);
    Operand knownValue(ValueId id);
    void requireGenerated(const Formula& formula) const;
    void writeOutputs(ValueId id, const Operand& operand);
    std::string operatorsOf(const std::set<NodeId>& nodes) const;

    const Graph& graph_;
    const Usage* usage_;
    Constants& constants_;
    std::optional<View> status_;
    Program program_;
    std::map<ValueId, Pending> values_;
    std::map<std::pair<ValueId, Axes>, View> copies_;
    std::map<ValueId, View> homes_;
    NodeId current_ = none;
    std::size_t stepsBefore_ = 0;
    /// What the next step is named after: these nodes, or without any this value's change of layout.
    std::set<NodeId> origins_;
    ValueId moved_ = none;
};

} // namespace tw::network
