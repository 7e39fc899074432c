// Operators that sum over whole axes, or along one.
#include "engine/compiler/program/functions.h"
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/reducer.h"

#include <cmath>

namespace tw::network {
namespace {

View logSumExp(const Reducer& over, const Formula& x) {
    const Formula largest =
        over(Reduction::Maximum, x, [](const Formula& found) { return ifLess(absolute(found), HUGE_VAL, found, 0); });
    return over(Reduction::Sum, exponential(x - largest), [&](const Formula& sum) { return logarithm(sum) + largest; });
}

View reduced(const Node& node, const Reducer& over, const Formula& x) {
    const std::string& op = node.op;
    if (op == "ReduceMax" || op == "GlobalMaxPool") {
        return over(Reduction::Maximum, x);
    }
    if (op == "ReduceMin" || op == "ReduceProd") {
        return over(op == "ReduceMin" ? Reduction::Minimum : Reduction::Product, x);
    }
    if (op == "ReduceL2" || op == "ReduceSumSquare") {
        return op == "ReduceL2" ? over(Reduction::Sum, x * x, squareRoot) : over(Reduction::Sum, x * x);
    }
    if (op == "ReduceL1" || op == "ReduceSum") {
        return over(Reduction::Sum, op == "ReduceL1" ? absolute(x) : x);
    }
    if (op == "ReduceLogSum" || op == "ReduceLogSumExp") {
        return op == "ReduceLogSum" ? over(Reduction::Sum, x, logarithm) : logSumExp(over, x);
    }
    if (op == "GlobalLpPool") {
        const auto p = static_cast<double>(node.attributeOr<std::int64_t>("p", 2));
        return over(Reduction::Sum, power(absolute(x), p), [&](const Formula& sum) { return power(sum, 1 / p); });
    }
    return isFloat(x.type()) ? over(Reduction::Mean, x)
                             : over(Reduction::Sum, convert(x, bytesOf(x.type()) < 8 ? ElementType::I64 : x.type()),
                                    [&](const Formula& sum) { return over.meanOf(sum); });
}

/// Line by line first, so that the image is read in the order of its memory, and by the threads that wrote it.
View meanOfImage(Lowering& lowering, const Operand& x) {
    const View lines = Reducer(lowering, x, {3})(Reduction::Mean, convert(x.formula, ElementType::F64));
    return Reducer(lowering, lines, {2})(Reduction::Mean, lines,
                                         [](const Formula& mean) { return convert(mean, ElementType::F32); });
}

bool averagesLargeImage(const Node& node, const Operand& x, const Axes& axes) {
    constexpr std::int64_t longLine = 12;
    return (node.op == "ReduceMean" || node.op == "GlobalAveragePool") && x.formula.type() == ElementType::F32 &&
           x.order() == channelsLast(4) && std::ranges::is_permutation(axes, Axes{2, 3}) &&
           x.shape[3].least() >= longLine;
}

void reduce(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Operand x = lowering.input(0);
    const Axes axes = view.node.op.starts_with("Global") ? axesFrom(2, x.shape.size()) : reducedAxesOf(view);
    const View result = averagesLargeImage(view.node, x, axes)
                            ? meanOfImage(lowering, x)
                            : reduced(view.node, Reducer(lowering, x, axes), x.formula);
    lowering.setOutput(withShape(lowering, result, lowering.outputShape()));
}

void cumulate(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Reduction reduction = view.node.op == "CumSum" ? Reduction::Sum : Reduction::Product;
    const Operand x = lowering.input(0);
    view.require(elementsOf(view.shape(1)) == 1, "needs one axis");
    const std::size_t axis = view.axis(view.integers(1).front(), x.shape.size());
    const Size& size = x.shape[axis];
    const bool backwards = view.integer("reverse", 0) != 0;
    const auto part = [&](const View& all, const Size& start, const Size& count) {
        return backwards ? sliced(all, axis, size - 1 - start, count, -1) : sliced(all, axis, start, count);
    };
    const View output = lowering.allocateOutput(x.order());
    const Size others = max(size - 1, 0);
    const View later = part(output, 1, others);
    if (view.integer("exclusive", 0) != 0) {
        lowering.store(part(output, 0, min(size, 1)), identityOf(reduction, output.type));
        lowering.store(later, x.rearranged([&](const View& all) { return part(all, 0, others); }).formula);
    } else {
        lowering.store(output, x.formula);
    }
    const Formula result(operationOf(reduction), {part(output, 0, others), later});
    lowering.add(LoopNest{.target = later, .result = result, .inOrder = true});
    lowering.setOutput(output);
}

} // namespace

LoweringRules reductionRules() {
    LoweringRules rules;
    addRule(rules, cumulate, {"CumProd", "CumSum"});
    addRule(rules, reduce,
            {"GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool", "ReduceL1", "ReduceL2", "ReduceLogSum",
             "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"});
    return rules;
}

} // namespace tw::network
