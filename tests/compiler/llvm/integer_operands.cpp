// Integer kernels' outputs by their definition, in int64, sharing no code with the tuner's own reference.
#include "tests/compiler/llvm/dice.h"
#include "tests/compiler/llvm/hard_operands.h"

#include <cmath>

namespace tw::test {
namespace {

/// All the least, all the greatest, either at random, or any.
void drawBytes(Dice& dice, ElementType type, std::span<float> values, std::size_t stride = 1) {
    const std::int64_t least = type == ElementType::U8 ? 0 : -128;
    const std::int64_t kind = dice.between(0, 3);
    for (std::size_t index = 0; index < values.size(); index += stride) {
        const std::int64_t above = kind < 2 ? 255 * kind : kind == 2 ? dice.among({0, 255}) : dice.between(0, 255);
        values[index] = static_cast<float>(least + above);
    }
}

Conv2d asConvolution(const Operator& op) {
    const auto* dense = std::get_if<Dense>(&op.shape);
    return dense != nullptr ? Conv2d{dense->m, dense->k, dense->n, 1, {1, 1}, {1, 1}} : std::get<Conv2d>(op.shape);
}

struct Definition {
    const Operator& op;
    const Operands& operands;
    Conv2d conv = asConvolution(op);
    std::span<const float> ranges = operands.named(op, "ranges"), zeros = operands.named(op, "zeros"),
                           scales = operands.named(op, "scales"), bias = operands.named(op, "bias"),
                           slope = operands.named(op, "slope"), residual = operands.named(op, "residual");

    float rangeAt(std::int64_t pixel, int field) const { return ranges[(op.format.rowRanges ? 2 * pixel : 0) + field]; }

    std::int64_t sumAt(std::int64_t pixel, std::int64_t channel) const {
        const auto& [n, ci, co, groups, h, w] = conv;
        const std::int64_t members = ci / groups;
        std::int64_t sum = 0;
        for (std::int64_t tap = 0; tap < h.kernel * w.kernel; ++tap) {
            const std::int64_t y =
                pixel / w.outputs() % h.outputs() * h.stride + tap / w.kernel * h.dilation - h.padBefore;
            const std::int64_t x = pixel % w.outputs() * w.stride + tap % w.kernel * w.dilation - w.padBefore;
            const std::int64_t first = ((pixel / w.outputs() / h.outputs() * h.size + y) * w.size + x) * ci;
            for (std::int64_t member = 0; y >= 0 && y < h.size && x >= 0 && x < w.size && member < members; ++member) {
                const float input = operands.inputs[0][first + channel / (co / groups) * members + member];
                const float weight = operands.constants[0][(channel * members + member) * h.kernel * w.kernel + tap];
                sum += std::llround(input - rangeAt(pixel, 1)) *
                       std::llround(weight - (zeros.empty() ? 0 : zeros[channel]));
            }
        }
        return sum;
    }

    /// Every product is by a power of two, so it does not matter which steps a target fuses.
    double outputAt(std::int64_t index) const {
        const std::int64_t channel = index % conv.co;
        const std::int64_t sum = sumAt(index / conv.co, channel);
        if (op.format.y == ElementType::I32) {
            return static_cast<double>(sum);
        }
        const Epilogue& epilogue = op.epilogue;
        float value = static_cast<float>(sum) * rangeAt(index / conv.co, 0) * scales[channel] +
                      (bias.empty() ? 0 : bias[channel]);
        value += epilogue.residual == Residual::BeforeActivation ? residual[index] : 0;
        value = value < 0 && !slope.empty() ? value * slope[channel] : value;
        value = std::clamp(value, epilogue.activation == Activation::Relu ? 0 : epilogue.clipMin, epilogue.clipMax);
        value += epilogue.residual == Residual::AfterActivation ? residual[index] : 0;
        const float least = op.format.y == ElementType::U8 ? 0 : -128;
        return op.format.requantises() ? std::clamp(std::nearbyint(value / ranges[2]) + ranges[3], least, least + 255)
                                       : value;
    }
};

} // namespace

Exercise integerExercise(const Operator& op, std::uint64_t seed) {
    Dice dice(seed);
    Exercise exercise{randomOperands(op), "extreme bytes"};
    Operands& operands = exercise.operands;
    drawBytes(dice, op.format.x, operands.inputs.front());
    drawBytes(dice, ElementType::I8, operands.constants.front());
    const std::span ranges = operands.inputs.back();
    drawBytes(dice, op.format.x, ranges.subspan(1), 2);
    if (op.format.requantises()) {
        drawBytes(dice, op.format.y, ranges.last(1));
    }
    if (op.format.zeros) {
        drawBytes(dice, ElementType::I8, operands.constants.back());
    }
    const Definition definition{op, operands};
    const std::int64_t outputs = outputOf(op).elements();
    exercise.tolerances.resize(outputs);
    exercise.expected.reserve(outputs);
    for (std::int64_t index = 0; index < outputs; ++index) {
        exercise.expected.push_back(definition.outputAt(index));
    }
    return exercise;
}

} // namespace tw::test
