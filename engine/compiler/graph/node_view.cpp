#include "engine/compiler/graph/node_view.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw::graph {

const Value& NodeView::value(std::size_t input) const {
    if (!has(input)) {
        conflict(concat("lacks its input ", input + 1));
    }
    return graph.values[node.inputs[input]];
}

const Shape& NodeView::shape(std::size_t input, std::size_t leastRank) const {
    const Value& operand = value(input);
    if (!operand.shape) {
        throw NotKnown(operand.whyUnknown);
    }
    if (operand.shape->size() < leastRank) {
        conflict(concat("needs at least ", leastRank, " dimensions but gets ", textOf(*operand.shape)));
    }
    return *operand.shape;
}

const Tensor& NodeView::constant(std::size_t input) const {
    shape(input);
    if (!value(input).constant) {
        notKnown(concat("depends on '", value(input).name, "', which is known only when the model runs"));
    }
    try {
        return constants_.get(node.inputs[input]);
    } catch (const InputError& error) {
        std::string_view sentence = error.what();
        sentence.remove_suffix(1);
        notKnown(concat("needs a value that is not available (", sentence, ")"));
    }
}

Integers NodeView::integers(std::size_t input) const {
    const Tensor& tensor = constant(input);
    require(!isFloat(tensor.type), "gets floating-point numbers where it needs integers");
    Integers values(tensor.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] = tensor.integerAt(index);
    }
    return values;
}

double NodeView::scalar(std::size_t input) const {
    const Tensor& tensor = constant(input);
    require(tensor.size() == 1, "gets a list where it needs one number");
    return tensor.at(0);
}

std::optional<Integers> NodeView::list(std::string_view attribute, std::size_t input) const {
    if (const auto* given = node.attribute<Integers>(attribute)) {
        return *given;
    }
    return has(input) ? std::optional(integers(input)) : std::nullopt;
}

std::size_t NodeView::axis(std::int64_t given, std::size_t rank) const {
    const auto count = static_cast<std::int64_t>(rank);
    if (given < -count || given >= count) {
        conflict(concat("names axis ", given, " of a tensor with ", rank, " dimensions"));
    }
    return given < 0 ? given + count : given;
}

Axes NodeView::axes(const std::optional<Integers>& given, std::size_t rank) const {
    Axes result = rowMajor(given ? 0 : rank);
    for (const std::int64_t each : given.value_or(Integers())) {
        const std::size_t position = axis(each, rank);
        require(std::find(result.begin(), result.end(), position) == result.end(), "names an axis twice");
        result.push_back(position);
    }
    return result;
}

Shape NodeView::broadcast(const Shape& left, const Shape& right) const {
    const auto both = graph::broadcast(left, right);
    if (!both) {
        conflict(concat("cannot combine ", textOf(left), " with ", textOf(right)));
    }
    return *both;
}

std::int64_t NodeView::within(std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most) const {
    if (value < least || value > most) {
        conflict(concat("has the impossible ", what, " ", value));
    }
    return value;
}

void NodeView::conflict(const std::string& problem) const {
    throw InputError("bad_shape",
                     {"In ", graph.path, ", ", describe(node), " ", problem, "; give input sizes that suit the model (",
                      theOption("dim"), ", ", theOption("shape"), "), or export it again."});
}

void NodeView::notKnown(const std::string& problem) const {
    throw NotKnown(concat(describe(node), " ", problem));
}

void NodeView::require(bool holds, const char* problem) const {
    if (!holds) {
        conflict(problem);
    }
}

} // namespace tw::graph
