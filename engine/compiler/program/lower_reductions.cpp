// Operators that sum over whole axes: reductions, softmax and the normalisations.
#include "engine/compiler/program/lowering_rules.h"

#include <utility>

namespace tw::network {
namespace {

Axes axesFrom(std::size_t first, std::size_t rank) {
    Axes axes = rowMajor(rank);
    axes.erase(axes.begin(), axes.begin() + static_cast<std::ptrdiff_t>(first));
    return axes;
}

/// Reductions over some axes of tensors of one shape. Their results keep those axes with size 1, so they broadcast.
class Reducer {
public:
    Reducer(Lowering& lowering, const Operand& like, Axes axes)
        : lowering_(lowering), shape_(like.shape), kept_(like.shape), order_(like.order()), axes_(std::move(axes)) {
        for (const std::size_t axis : axes_) {
            extents_.push_back(std::exchange(kept_[axis], 1));
        }
    }

    View operator()(Reduction reduction, const Formula& term, const Formula& result = total()) const {
        const auto withReducedAxes = [&](const View& read) {
            View view = broadcastTo(read, shape_);
            for (const std::size_t axis : axes_) {
                view.shape.push_back(std::exchange(view.shape[axis], 1));
                view.strides.push_back(view.strides[axis]);
            }
            return view;
        };
        View target = lowering_.allocate(kept_, order_);
        lowering_.add(LoopNest{target, result.withViews([&](const View& view) { return broadcastTo(view, kept_); }),
                               extents_, reduction, term.withViews(withReducedAxes)});
        return target;
    }

    /// For a result: the sum's mean.
    Formula mean() const { return total() / static_cast<float>(elementsOf(extents_)); }

private:
    Lowering& lowering_;
    Shape shape_, kept_, extents_;
    Axes order_, axes_;
};

View reduced(std::string_view op, const Reducer& over, const Formula& x) {
    if (op == "ReduceMax" || op == "GlobalMaxPool") {
        return over(Reduction::Maximum, x);
    }
    if (op == "ReduceMin" || op == "ReduceProd") {
        return over(op == "ReduceMin" ? Reduction::Minimum : Reduction::Product, x);
    }
    if (op == "ReduceL2" || op == "ReduceSumSquare") {
        return over(Reduction::Sum, x * x, op == "ReduceL2" ? squareRoot(total()) : total());
    }
    if (op == "ReduceL1" || op == "ReduceSum") {
        return over(Reduction::Sum, op == "ReduceL1" ? absolute(x) : x);
    }
    return over(Reduction::Mean, x);
}

void reduce(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Operand x = lowering.input(0);
    const Axes axes = view.node.op.starts_with("Global") ? axesFrom(2, x.shape.size()) : reducedAxesOf(view);
    const View result = reduced(view.node.op, Reducer(lowering, x, axes), x.formula);
    lowering.setOutput(withShape(lowering, result, lowering.outputShape()));
}

/// Up to opset 12 it covers all axes from the given one on, which is the second by default.
void softmax(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View x = lowering.storedInput(0);
    const bool flattens = view.graph.opset < 13;
    const std::size_t axis = view.axis(view.integer("axis", flattens ? 1 : -1), x.shape.size());
    const Reducer over(lowering, x, flattens ? axesFrom(axis, x.shape.size()) : Axes{axis});
    const Formula shifted = x - over(Reduction::Maximum, x);
    if (view.node.op == "LogSoftmax") {
        lowering.setOutput({shifted - over(Reduction::Sum, exponential(shifted), logarithm(total())), x.shape});
        return;
    }
    const View powers = lowering.stored({exponential(shifted), x.shape});
    lowering.setOutput({powers * over(Reduction::Sum, powers, 1 / total()), x.shape});
}

struct Moments {
    /// `remainder` is what rounding the mean to float32 has lost. That counts where the mean dwarfs the deviation.
    View mean, remainder, inverseDeviation;

    Formula standardised(const Formula& x) const { return (x - mean - remainder) * inverseDeviation; }
};

Moments momentsOf(Lowering& lowering, const View& x, std::size_t firstAxis) {
    const Reducer over(lowering, x, axesFrom(firstAxis, x.shape.size()));
    const View mean = over(Reduction::Mean, x);
    const View remainder = over(Reduction::Sum, x - mean, over.mean());
    const Formula deviation = x - mean - remainder;
    const float epsilon = lowering.node().node.attributeOr("epsilon", 1e-5F);
    return {mean, remainder, over(Reduction::Sum, deviation * deviation, 1 / squareRoot(over.mean() + epsilon))};
}

void instanceNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const Shape& shape = view.shape(0, 2);
    Shape perChannel(shape.size() - 1, 1);
    perChannel.front() = shape[1];
    const auto parameter = [&](std::size_t input) {
        view.require(elementsOf(view.shape(input)) == shape[1], "does not have its parameters for each channel");
        return withShape(lowering, lowering.input(input), perChannel).formula;
    };
    const Formula scale = parameter(1);
    const Formula shift = parameter(2);
    const View x = lowering.storedInput(0);
    lowering.setOutput({multiplyAdd(momentsOf(lowering, x, 2).standardised(x), scale, shift), shape});
}

void layerNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View x = lowering.storedInput(0);
    const auto parameter = [&](std::size_t input) {
        view.require(broadcast(view.shape(input), x.shape) == x.shape, "has parameters of another shape");
        return lowering.input(input).formula;
    };
    const Moments moments = momentsOf(lowering, x, view.axisOr(-1));
    const Formula scaled = moments.standardised(x) * parameter(1);
    lowering.setOutput({view.has(2) ? scaled + parameter(2) : scaled, x.shape});
    lowering.setOutput(moments.mean, 1);
    lowering.setOutput(moments.inverseDeviation, 2);
}

} // namespace

LoweringRules reductionRules() {
    LoweringRules rules = {{"InstanceNormalization", instanceNormalization},
                           {"LayerNormalization", layerNormalization}};
    addRule(rules, softmax, {"LogSoftmax", "Softmax"});
    addRule(rules, reduce,
            {"GlobalAveragePool", "GlobalMaxPool", "ReduceL1", "ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin",
             "ReduceProd", "ReduceSum", "ReduceSumSquare"});
    return rules;
}

} // namespace tw::network
