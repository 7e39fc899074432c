// RNN, GRU and LSTM: one product for the inputs of all steps, and then the recurrence alone.
#include "engine/base/text.h"
#include "engine/compiler/graph/expansions/expansion.h"

#include <array>

namespace tw::graph {
namespace {

std::vector<ValueId> runDirection(Expansion& e, std::int64_t direction, std::int64_t directions, bool batchFirst) {
    const NodeView& view = e.view;
    const auto own = [&](std::size_t index, bool ofSamples = false) {
        if (!view.has(index)) {
            return none;
        }
        const std::int64_t axis = ofSamples && batchFirst ? 1 : 0;
        view.require(view.shape(index, 2)[axis] == directions, "does not have its parameters for each direction");
        return e.add("Gather", {e.input(index), e.size(direction)}, {{"axis", axis}});
    };
    const Size gates = view.shape(2, 3)[1];
    view.require(view.shape(1, 3)[1] == gates, "has weights that do not fit each other");
    const ValueId biases = own(3);
    const ValueId x = batchFirst ? e.transpose(e.input(0, 3), {1, 0, 2}) : e.input(0, 3);
    ValueId projected = e.add("MatMul", {x, e.swapLastAxes(own(1))});
    projected = biases == none ? projected : e.add("Add", {projected, e.slice(biases, 0, 0, gates)});

    Attributes attributes = view.node.attributes;
    attributes["reverse"] = std::int64_t{direction == 1 || view.text("direction", "") == "reverse"};
    if (const auto* names = view.node.attribute<std::vector<std::string>>("activations")) {
        const std::int64_t count = std::ssize(*names) / directions;
        attributes["activations"] =
            std::vector(names->begin() + direction * count, names->begin() + (direction + 1) * count);
    }
    return e.add(recurrenceOp,
                 {projected, e.swapLastAxes(own(2)), biases == none ? none : e.slice(biases, 0, gates, 2 * gates),
                  e.optionalInput(4), own(5, true), own(6, true), own(7)},
                 attributes, 3);
}

} // namespace

void expandRecurrent(Expansion& e) {
    const std::int64_t directions = e.view.text("direction", "") == "bidirectional" ? 2 : 1;
    const bool batchFirst = e.view.integer("layout", 0) != 0;
    e.view.require(e.view.shape(0).size() == 3, "needs an input of 3 dimensions");
    std::array<std::vector<ValueId>, 3> results;
    for (std::int64_t direction = 0; direction < directions; ++direction) {
        const std::vector<ValueId> outputs = runDirection(e, direction, directions, batchFirst);
        for (std::size_t output = 0; output < results.size(); ++output) {
            results.at(output).push_back(e.add("Unsqueeze", {outputs[output], e.sizes({-2})}));
        }
    }
    // A sample's directions lie side by side, as the layer that follows reads them.
    e.setOutput(e.transpose(e.concatenate(results[0], 2), batchFirst ? Integers{1, 0, 2, 3} : Integers{0, 2, 1, 3}));
    for (const std::size_t state : {1, 2}) {
        e.setOutput(
            e.transpose(e.concatenate(results.at(state), 1), batchFirst ? Integers{0, 1, 2} : Integers{1, 0, 2}),
            state);
    }
}

} // namespace tw::graph
