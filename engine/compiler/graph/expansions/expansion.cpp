#include "engine/compiler/graph/expansions/expansion.h"

#include "engine/base/text.h"

#include <algorithm>
#include <numeric>

namespace tw::graph {

ValueId Expansion::input(std::size_t index, std::size_t leastRank) const {
    view.shape(index, leastRank);
    return view.node.input(index);
}

const Shape& Expansion::shape(ValueId id) const {
    const Value& value = graph_.values[id];
    if (!value.shape) {
        throw NotKnown(value.whyUnknown);
    }
    return *value.shape;
}

ValueId Expansion::newValue(std::string_view role) {
    return graph_.addValue(concat(view.node.name, '/', trimmed(role)));
}

std::vector<ValueId> Expansion::add(std::string_view op, std::vector<ValueId> inputs, Attributes attributes,
                                    std::size_t outputs) {
    std::vector<ValueId> results(outputs);
    std::ranges::generate(results, [&] { return newValue(op); });
    const Node& node = view.node;
    addNode_(
        {node.name, std::string(op), node.fileOp, std::move(inputs), results, {}, std::move(attributes), node.origin});
    return results;
}

ValueId Expansion::add(std::string_view op, std::vector<ValueId> inputs, Attributes attributes) {
    return add(op, std::move(inputs), std::move(attributes), 1).front();
}

ValueId Expansion::wholeNumbers(const Shape& sizes, const Integers& shape) {
    const ValueId id = newValue("sizes");
    Value& value = graph_.values[id];
    value.type = ElementType::I64;
    if (isFixed(sizes)) {
        value.store({TensorType{value.type, shape}, value.name, tensorOf({}, fixedSizes(sizes)).bytes});
    } else {
        value.shape = shapeOf(shape);
        value.sizes = sizes;
    }
    return id;
}

ValueId Expansion::sizes(const Shape& sizes) {
    return wholeNumbers(sizes, {std::ssize(sizes)});
}

ValueId Expansion::size(const Size& size) {
    return wholeNumbers({size}, {});
}

ValueId Expansion::real(double number, ValueId like) {
    const ValueId id = newValue("number");
    Value& value = graph_.values[id];
    value.store({TensorType{ElementType::F64}, value.name, tensorOf({}, std::vector{number}).bytes});
    return add("CastLike", {id, like});
}

ValueId Expansion::reread(ValueId id, const TensorType& type, bool inNibbles) {
    if (!graph_.values[id].stored) {
        view.notKnown(concat("needs '", graph_.values[id].name, "' as an initializer"));
    }
    const StoredTensor& given = *graph_.values[id].stored;
    StoredTensor tensor{type, given.name, given.data, inNibbles};
    if (!isSane(type.shape) || tensor.bytes() != given.bytes()) {
        view.conflict(concat("needs ", textOf(type.shape), " weights, which '", given.name, "' does not hold"));
    }
    const ValueId result = newValue("weights");
    graph_.values[result].store(std::move(tensor));
    return result;
}

ValueId Expansion::reshape(ValueId id, const Shape& to) {
    return shape(id) == to ? id : add("Reshape", {id, sizes(to)}, {{"allowzero", std::int64_t{1}}});
}

ValueId Expansion::transpose(ValueId id, const Integers& permutation) {
    return std::ranges::is_sorted(permutation) ? id : add("Transpose", {id}, {{"perm", permutation}});
}

ValueId Expansion::swapLastAxes(ValueId id) {
    Integers permutation(shape(id).size());
    std::iota(permutation.begin(), permutation.end(), 0);
    std::reverse(permutation.end() - std::min<std::ptrdiff_t>(2, std::ssize(permutation)), permutation.end());
    return transpose(id, permutation);
}

ValueId Expansion::slice(ValueId id, std::int64_t axis, const Size& start, const Size& end, std::int64_t step) {
    if (start == 0 && step == 1 && end == shape(id)[view.axis(axis, shape(id).size())]) {
        return id;
    }
    return add("Slice", {id, sizes({start}), sizes({end}), sizes({axis}), sizes({step})});
}

ValueId Expansion::pad(ValueId id, const Shape& amounts) {
    if (std::ranges::any_of(amounts, [](const Size& amount) { return amount.most() > 0; })) {
        return add("Pad", {id, sizes(amounts)});
    }
    const std::int64_t rank = std::ssize(shape(id));
    for (std::int64_t axis = 0; axis < rank; ++axis) {
        id = slice(id, axis, -amounts[axis], shape(id)[axis] + amounts[rank + axis]);
    }
    return id;
}

ValueId Expansion::concatenate(const std::vector<ValueId>& parts, std::int64_t axis) {
    return parts.size() == 1 ? parts.front() : add("Concat", parts, {{"axis", axis}});
}

bool Expansion::wants(std::size_t output) const {
    return output < view.node.outputs.size() && view.node.outputs[output] != none;
}

void Expansion::setOutput(ValueId id, std::size_t output) {
    shape(id);
    outputs_[output] = id;
}

void Expansion::finish() {
    const Node& node = view.node;
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
        view.require(!wants(output) || outputs_.contains(output), "has too many outputs");
        if (wants(output)) {
            addNode_({node.name,
                      "Identity",
                      node.fileOp,
                      {outputs_.at(output)},
                      {node.outputs[output]},
                      {},
                      {},
                      node.origin});
        }
    }
}

const std::map<std::string_view, ExpansionRule>& expansionRules() {
    static const std::map<std::string_view, ExpansionRule> rules = [] {
        auto all = quantisedRules();
        all.insert({{"Attention", expandAttention},
                    {"ConvTranspose", expandConvTranspose},
                    {"Einsum", expandEinsum},
                    {"Gemm", expandGemm},
                    {"GRU", expandRecurrent},
                    {"LSTM", expandRecurrent},
                    {"RNN", expandRecurrent},
                    {"RotaryEmbedding", expandRotaryEmbedding}});
        return all;
    }();
    return rules;
}

ExpansionRule expansionFor(const NodeView& view) {
    if (view.node.op == "Conv") {
        // The kernels have two spatial axes, of fixed sizes.
        const Shape& input = view.shape(0, 3);
        const bool isOpen = !isFixed({input.begin() + 2, input.end()});
        // Unfolding makes a node for each tap.
        constexpr std::int64_t mostTaps = 1024;
        const bool unfolds = input.size() > 4 || (isOpen && view.integer("group", 1) == 1);
        return unfolds && view.shape(1, 3)[2].most() <= mostTaps ? unfoldConv : nullptr;
    }
    if (view.node.op == "DequantizeLinear" && view.value(0).stored && bytesOf(view.value(0).type) == 0 &&
        view.value(0).stored->inNibbles) {
        return widenNibbles;
    }
    if (view.node.op == "MaxPool" && canPoolBytes(view)) {
        return poolBytes;
    }
    const auto found = expansionRules().find(view.node.op);
    return found == expansionRules().end() ? nullptr : found->second;
}

} // namespace tw::graph
