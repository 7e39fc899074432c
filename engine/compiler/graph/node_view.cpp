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
    fixedSizes(value(input).sizes.value_or(Shape()));
    if (!value(input).constant) {
        notKnown(concat("depends on '", value(input).name, "', which is known only when the model runs",
                        graph.openSizes.empty() ? "" : "; if it follows from an open size, give that one value"));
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

Shape NodeView::sizes(std::size_t input) const {
    return value(input).sizes ? *value(input).sizes : shapeOf(integers(input));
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

std::optional<Shape> NodeView::sizeList(std::string_view attribute, std::size_t input) const {
    if (const auto* given = node.attribute<Integers>(attribute)) {
        return shapeOf(*given);
    }
    return has(input) ? std::optional(sizes(input)) : std::nullopt;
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

bool NodeView::stretches(const Size& size, const Size& whole) const {
    // One element of an open axis is none where that axis is empty.
    return size == 1 || (size.most() == 1 && whole.most() > 1 && isAtLeast(size, min(whole, 1)));
}

Shape NodeView::broadcast(const Shape& left, const Shape& right) const {
    const bool leftIsLonger = left.size() >= right.size();
    Shape result = leftIsLonger ? left : right;
    const Shape& shorter = leftIsLonger ? right : left;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        Size& size = result[result.size() - shorter.size() + axis];
        const Size& other = shorter[axis];
        if (stretches(size, other)) {
            size = other;
        } else if (!stretches(other, size)) {
            if (!agree(size, other)) {
                conflict(concat("cannot combine ", textOf(left), " with ", textOf(right)));
            }
            size = size.isPolynomial() ? size : other;
        }
    }
    return result;
}

bool NodeView::isAtLeast(const Size& size, const Size& least) const {
    if (size.most() < least.least() || size.least() >= least.most()) {
        return size.most() >= least.least();
    }
    const Size spare = size - least;
    if (spare.least() < 0 && spare.most() >= 0 && std::ranges::count(graph.conditions, spare) == 0) {
        graph.conditions.push_back(spare);
    }
    return spare.most() >= 0;
}

bool NodeView::agree(const Size& a, const Size& b) const {
    // A size that the model has baked in would leave one value of the range.
    const bool isBakedIn = (a.known() || b.known()) && a.isPolynomial() && b.isPolynomial();
    return a == b || (!isBakedIn && isAtLeast(a, b) && isAtLeast(b, a));
}

bool NodeView::agree(const Shape& a, const Shape& b) const {
    return std::ranges::equal(a, b, [&](const Size& one, const Size& other) { return agree(one, other); });
}

bool NodeView::stretchesTo(const Shape& shape, const Shape& whole) const {
    return shape.size() <= whole.size() &&
           std::equal(shape.rbegin(), shape.rend(), whole.rbegin(),
                      [&](const Size& own, const Size& size) { return stretches(own, size) || agree(own, size); });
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
