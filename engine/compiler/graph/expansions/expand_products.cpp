// Gemm and Einsum, as MatMul between rearrangements.
#include "engine/base/text.h"
#include "engine/compiler/graph/expansions/expansion.h"

#include <algorithm>

namespace tw::graph {
namespace {

/// An operand of an Einsum, with a label for each axis. Those of an ellipsis lie below all letters.
struct Labelled {
    ValueId value = none;
    std::string labels;
};

bool hasLabel(std::string_view labels, char label) {
    return labels.find(label) != std::string_view::npos;
}

template <typename Predicate>
std::string labelsWhere(std::string labels, const Predicate& keeps) {
    std::erase_if(labels, [&](char label) { return !keeps(label); });
    return labels;
}

/// The term with a label for each axis of its ellipsis, counted from the last.
std::string spelledOut(std::string term, std::size_t ellipsisRank) {
    const std::size_t dots = term.find("...");
    std::string labels;
    for (std::size_t axis = ellipsisRank; axis > 0; --axis) {
        labels += static_cast<char>(axis);
    }
    return dots == std::string::npos ? term : term.replace(dots, 3, labels);
}

ValueId inOrder(Expansion& e, const Labelled& operand, const std::string& labels) {
    return e.transpose(operand.value, transformed(labels, [&](char label) {
                           return static_cast<std::int64_t>(operand.labels.find(label));
                       }));
}

Shape sizesAlong(Expansion& e, const Labelled& operand, const std::string& labels) {
    return transformed(labels, [&](char label) { return e.shape(operand.value)[operand.labels.find(label)]; });
}

/// With each label once, and only those that are `needed`.
Labelled simplified(Expansion& e, Labelled operand, const std::string& needed) {
    Shape summed;
    for (auto axis = std::ssize(operand.labels); axis-- > 0;) {
        if (const auto first = static_cast<std::int64_t>(operand.labels.find(operand.labels[axis])); first != axis) {
            operand.value = e.add(diagonalOp, {operand.value}, {{"axes", Integers{first, axis}}});
            operand.labels.erase(axis, 1);
        }
    }
    for (std::int64_t axis = 0; axis < std::ssize(operand.labels); ++axis) {
        if (!hasLabel(needed, operand.labels[axis])) {
            summed.emplace_back(axis);
        }
    }
    if (!summed.empty()) {
        operand.value = e.add("ReduceSum", {operand.value, e.sizes(summed)}, {{"keepdims", std::int64_t{0}}});
    }
    return {operand.value, labelsWhere(operand.labels, [&](char label) { return hasLabel(needed, label); })};
}

Labelled contracted(Expansion& e, const Labelled& left, const Labelled& right, const std::string& needed) {
    const std::string shared = labelsWhere(left.labels, [&](char label) { return hasLabel(right.labels, label); });
    const std::string batch = labelsWhere(shared, [&](char label) { return hasLabel(needed, label); });
    const std::string depth = labelsWhere(shared, [&](char label) { return !hasLabel(needed, label); });
    const std::string rows = labelsWhere(left.labels, [&](char label) { return !hasLabel(shared, label); });
    const std::string columns = labelsWhere(right.labels, [&](char label) { return !hasLabel(shared, label); });
    const Shape depths = e.view.broadcast(sizesAlong(e, left, depth), sizesAlong(e, right, depth));
    const auto asMatrices = [&](const Labelled& operand, const std::string& labels, const Shape& first,
                                const Shape& second) {
        ValueId value = inOrder(e, operand, batch + labels);
        const Shape batches = sizesAlong(e, operand, batch);
        if (const Shape whole = joined(joined(batches, first), second); whole != e.shape(value)) {
            value = e.add("Expand", {value, e.sizes(whole)});
        }
        return e.reshape(value, joined(batches, {elementsOf(first), elementsOf(second)}));
    };
    const Shape heights = sizesAlong(e, left, rows);
    const Shape widths = sizesAlong(e, right, columns);
    const ValueId product = e.add("MatMul", {asMatrices(left, rows + depth, heights, depths),
                                             asMatrices(right, depth + columns, depths, widths)});
    const Shape shape = joined(joined(std::span(e.shape(product)).first(batch.size()), heights), widths);
    return {e.reshape(product, shape), batch + rows + columns};
}

} // namespace

void expandGemm(Expansion& e) {
    const Node& gemm = e.view.node;
    const auto operand = [&](std::size_t index, std::string_view flag) {
        return e.view.integer(flag, 0) != 0 ? e.swapLastAxes(e.input(index)) : e.input(index);
    };
    const auto scaled = [&](ValueId value, std::string_view name) {
        const float factor = gemm.attributeOr(name, 1.0F);
        return factor == 1 ? value : e.add("Mul", {value, e.real(factor, value)});
    };
    const ValueId product = scaled(e.add("MatMul", {operand(0, "transA"), operand(1, "transB")}), "alpha");
    const bool adds = e.view.has(2) && gemm.attributeOr("beta", 1.0F) != 0;
    e.setOutput(adds ? e.add("Add", {product, scaled(e.input(2), "beta")}) : product);
}

void expandEinsum(Expansion& e) {
    std::string equation = e.view.text("equation", "");
    std::erase_if(equation, [](char letter) { return letter == ' ' || letter == '-'; });
    const std::vector<std::string> sides = split(equation, '>');
    const char* const misfit = "has an equation that does not fit its inputs";
    std::vector<Labelled> operands;
    std::size_t ellipsisRank = 0;
    for (const std::string& term : split(sides.front(), ',')) {
        const ValueId value = e.input(operands.size());
        const std::size_t rank = e.shape(value).size();
        const std::size_t spare = rank - std::min(rank, spelledOut(term, 0).size());
        operands.push_back({value, spelledOut(term, spare)});
        e.view.require(operands.back().labels.size() == rank && !hasLabel(operands.back().labels, '.'), misfit);
        ellipsisRank = std::max(ellipsisRank, spare);
    }
    const std::string all = join(operands, "", &Labelled::labels);
    std::string single =
        labelsWhere(all, [&](char label) { return label > '.' && std::ranges::count(all, label) == 1; });
    std::ranges::sort(single);
    const std::string result = spelledOut(sides.size() > 1 ? sides.back() : "..." + single, ellipsisRank);
    const auto isSound = [&](char label) { return hasLabel(all, label) && std::ranges::count(result, label) == 1; };
    e.view.require(operands.size() == e.view.node.inputs.size() && std::ranges::all_of(result, isSound), misfit);

    const auto neededFrom = [&](std::size_t next) {
        return result + join(std::span(operands).subspan(next), "", &Labelled::labels);
    };
    Labelled sofar = simplified(e, operands.front(), neededFrom(1));
    for (std::size_t next = 1; next < operands.size(); ++next) {
        const std::string needed = neededFrom(next + 1);
        sofar = contracted(e, sofar, simplified(e, operands[next], needed + sofar.labels), needed);
    }
    e.setOutput(inOrder(e, sofar, result));
}

} // namespace tw::graph
