// QuantizeLinear and DequantizeLinear, and the ranges that integer kernels take.
#include "engine/base/text.h"
#include "engine/compiler/graph/precisions.h"
#include "engine/compiler/program/functions.h"
#include "engine/compiler/program/lowering_rules.h"

#include <algorithm>
#include <cmath>

namespace tw::network {
namespace {

/// A scale or a zero point: one number, one for each position along the axis, or one for each block of it.
Formula parameterOf(Lowering& lowering, std::size_t input) {
    const NodeView view = lowering.node();
    if (!view.has(input) || elementsOf(view.shape(input)) == 1) {
        return view.has(input) ? scalarInput(lowering, input) : 0;
    }
    const Shape& whole = view.shape(0);
    const Shape& given = view.shape(input);
    const std::size_t axis = view.axisOr(1);
    const std::int64_t block = view.within("block size", view.integer("block_size", 0), 0);
    const char* const misfit = "has a scale or a zero point that does not fit its input";
    if (block == 0) {
        const Shape shape = given.size() == 1 ? joined(given, Shape(whole.size() - axis - 1, 1)) : given;
        view.require(view.stretchesTo(shape, whole), misfit);
        return withShape(lowering, lowering.storedInput(input), shape).formula;
    }
    Shape shape = whole;
    shape[axis] = (whole[axis] + block - 1) / block;
    view.require(view.agree(given, shape), misfit);
    View repeated = lowering.storedInput(input);
    const Size length = min(whole[axis], block);
    repeated.shape.insert(repeated.shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, length);
    repeated.strides.insert(repeated.strides.begin() + static_cast<std::ptrdiff_t>(axis) + 1, 0);
    shape[axis] = shape[axis] * length;
    return sliced(lowering.stored(withShape(lowering, repeated, shape)), axis, 0, whole[axis]);
}

void quantise(Lowering& lowering) {
    const ElementType type = lowering.outputType();
    if (isFloat(type) || bytesOf(type) > 2 || type == ElementType::Bool) {
        throw Unsupported(concat("quantises to ", longNameOf(type)));
    }
    const Formula x = lowering.input(0).formula;
    const Formula scale = parameterOf(lowering, 1);
    lowering.setOutput({quantised(x, scale, parameterOf(lowering, 2), type), lowering.outputShape()});
}

/// With an int32 scale it gives int32, which is how the integer operators lose their zero points.
void dequantise(Lowering& lowering) {
    const ElementType type = isFloat(lowering.outputType()) ? ElementType::F32 : lowering.outputType();
    const Formula x = convert(lowering.input(0).formula, type);
    const Formula centred = lowering.node().has(2) ? x - convert(parameterOf(lowering, 2), type) : x;
    lowering.setOutput({centred * convert(parameterOf(lowering, 1), type), lowering.outputShape()});
}

/// A list of numbers, which needs no step if all are constants.
View rangesOf(Lowering& lowering, const std::vector<Formula>& numbers) {
    const Shape shape = {std::ssize(numbers)};
    if (std::ranges::all_of(numbers,
                            [](const Formula& each) { return each.term()->operation == Operation::Constant; })) {
        return lowering.constant(
            transformed(numbers, [](const Formula& each) { return static_cast<float>(each.term()->real); }), shape);
    }
    const View list = lowering.allocate(shape, rowMajor(1));
    lowering.repeat(1, [&](const Size& /*turn*/) {
        for (std::int64_t index = 0; index < std::ssize(numbers); ++index) {
            lowering.store(sliced(list, 0, index, 1), numbers[index]);
        }
    });
    return list;
}

std::vector<Formula> storedRangesOf(Lowering& lowering, const Layer& layer) {
    const auto number = [&](ValueId id, double otherwise) {
        return id == none ? otherwise : withShape(lowering, lowering.value(id), {}).formula;
    };
    std::vector numbers = {number(layer.ofInput.scale, 1), number(layer.ofInput.zero, 0)};
    if (layer.op.format.requantises()) {
        numbers.insert(numbers.end(), {number(layer.ofOutput.scale, 1), number(layer.ofOutput.zero, 0)});
    }
    return numbers;
}

/// A byte's steps span the range, which holds zero.
constexpr double byteSteps = 255, leastScale = 1e-30;

/// Each row has the range of its own values, so none is clipped and none depends on another.
void quantiseRows(Lowering& lowering, const Layer& layer, const View& factors, KernelCall& call) {
    const Shape shape = {layer.rows, factors.shape.front()};
    const View rows = lowering.stored(withShape(lowering, call.inputs.front(), shape));
    const Formula smooth = Formula(rows) * broadcastTo(factors, shape);
    const View ranges = lowering.allocate({layer.rows, 2}, rowMajor(2));
    const View scales = sliced(ranges, 1, 0, 1);
    const View zeros = sliced(ranges, 1, 1, 1);
    const auto listOf = [&](const View& column) { return View{column.buffer, {layer.rows}, {2}, column.offset}; };
    const View bytes = lowering.allocate(shape, rowMajor(2), ElementType::U8);
    lowering.repeat(1, [&](const Size& /*turn*/) {
        lowering.add(LoopNest{listOf(zeros), atMost(total(), 0), {shape[1]}, Reduction::Minimum, smooth});
        lowering.add(LoopNest{listOf(scales),
                              atLeast((atLeast(total(), 0) - listOf(zeros)) / byteSteps, leastScale),
                              {shape[1]},
                              Reduction::Maximum,
                              smooth});
        lowering.store(zeros, quantised(-Formula(zeros), scales, 0, ElementType::U8));
        lowering.store(bytes, quantised(smooth, scales, zeros, ElementType::U8));
    });
    call.inputs.front() = bytes;
    call.inputs.push_back(ranges);
}

/// An image has the range of the samples, and some room beyond it.
void quantiseImage(Lowering& lowering, const Layer& layer, const std::vector<float>& factors, KernelCall& call) {
    constexpr double room = 1.1;
    double least = 0;
    double most = 0;
    for (std::size_t channel = 0; channel < factors.size(); ++channel) {
        least = std::min(least, room * layer.inputRanges[channel] * factors[channel]);
        most = std::max(most, room * layer.inputRanges[factors.size() + channel] * factors[channel]);
    }
    const double scale = std::max((most - least) / byteSteps, leastScale);
    const double zero = std::round(-least / scale);
    View& input = call.inputs.front();
    const View perChannel =
        lowering.constant(factors, joined(Shape{std::ssize(factors)}, Shape(input.shape.size() - 2, 1)));
    input = lowering.dense({quantised(Formula(input) * perChannel, scale, zero, ElementType::U8), input.shape},
                           channelsLast(input.shape.size()));
    call.inputs.push_back(rangesOf(lowering, {scale, zero}));
}

} // namespace

void addRanges(Lowering& lowering, const Layer& layer, KernelCall& call) {
    if (!layer.isLowered) {
        call.inputs.push_back(rangesOf(lowering, storedRangesOf(lowering, layer)));
        return;
    }
    const std::vector<float> factors = transformed(smoothingOf(layer), [](float divisor) { return 1 / divisor; });
    if (layer.op.format.rowRanges) {
        quantiseRows(lowering, layer, lowering.constant(factors, {std::ssize(factors)}), call);
    } else {
        quantiseImage(lowering, layer, factors, call);
    }
}

void observeInput(Lowering& lowering, const Layer& layer, const View& input) {
    const std::size_t channelAxis = std::holds_alternative<Conv2d>(layer.op.shape) ? 1 : input.shape.size() - 1;
    Axes order = rowMajor(input.shape.size());
    std::swap(order.front(), order[channelAxis]);
    const View values = transposed(input, order);
    const Size& channels = values.shape.front();
    const View ranges =
        lowering.addOutput(concat("ranges of ", lowering.node().graph.nodes[layer.anchor].name), {2, channels});
    for (const Reduction reduction : {Reduction::Minimum, Reduction::Maximum}) {
        const View row{ranges.buffer, {channels}, {1}, reduction == Reduction::Minimum ? 0 : channels};
        lowering.add(LoopNest{row, total(), {values.shape.begin() + 1, values.shape.end()}, reduction, values});
    }
}

LoweringRules quantisationRules() {
    return {{"DequantizeLinear", dequantise}, {"QuantizeLinear", quantise}};
}

} // namespace tw::network
