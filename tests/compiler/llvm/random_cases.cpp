#include "tests/compiler/llvm/random_cases.h"

#include "engine/trial/blas.h"
#include "tests/compiler/llvm/dice.h"

#include <array>

namespace tw::test {
namespace {

ConvAxis randomAxis(Dice& dice, bool forWinograd, bool padded) {
    ConvAxis axis{.size = dice.size(22), .kernel = 3};
    if (!forWinograd) {
        axis.kernel = dice.among({1, 1, 2, 3, 3, 4, 5, 7});
        axis.stride = dice.among({1, 1, 2, 3});
    }
    axis.dilation = dice.among({1, 1, 1, 2, 3});
    if (padded) {
        axis.padBefore = dice.among({0, 1, 1, 2, axis.reach() + 2});
        axis.padAfter = dice.among({0, 1, 1, 2, axis.reach() + 2});
    }
    axis.size += std::max<std::int64_t>(0, axis.reach() - axis.padded());
    return axis;
}

Conv2d randomConv(Dice& dice) {
    enum Kind { Plain, Pointwise, Grouped, Depthwise, Winograd, AlsoWinograd };
    const std::int64_t kind = dice.between(Plain, AlsoWinograd);
    const bool padded = !dice.oneIn(4);
    Conv2d conv{.n = dice.among({1, 1, 2, 3}),
                .ci = dice.size(40),
                .co = dice.size(70),
                .h = randomAxis(dice, kind >= Winograd, padded),
                .w = randomAxis(dice, kind >= Winograd, padded)};
    if (kind >= Winograd && conv.h.dilation + conv.w.dilation == 2 && dice.oneIn(2)) {
        conv.h.stride = conv.w.stride = 2;
    }
    if (kind == Pointwise) {
        conv.h = {.size = conv.h.size, .kernel = 1};
        conv.w = {.size = conv.w.size, .kernel = 1};
    }
    if (kind == Grouped || (kind == Pointwise && dice.oneIn(2))) {
        conv.groups = dice.between(2, 4);
        conv.ci = conv.groups * dice.size(18);
        conv.co = conv.groups * dice.size(26);
    } else if (kind == Depthwise && dice.oneIn(2)) {
        conv.groups = dice.between(2, 12);
        conv.ci = conv.groups * dice.between(1, 4);
        conv.co = conv.groups * dice.among({1, 2, 4, 8});
    } else if (kind == Depthwise) {
        conv.groups = conv.ci = conv.co;
    }
    return conv;
}

Epilogue randomEpilogue(Dice& dice) {
    Epilogue epilogue{.bias = dice.oneIn(2),
                      .activation = static_cast<Activation>(dice.between(0, 7)),
                      .residual = static_cast<Residual>(dice.among({0, 0, 1, 2}))};
    if (epilogue.activation == Activation::Clip) {
        epilogue.clipMin = -0.5F;
        epilogue.clipMax = dice.oneIn(3) ? epilogue.clipMax : 6;
    }
    return epilogue;
}

Operator randomOperator(Dice& dice) {
    switch (dice.between(0, 5)) {
    case 5: {
        Attention attention{dice.among({1, 1, 2}), dice.among({1, 2, 3}), dice.size(70),
                            dice.size(150),        dice.size(70),         dice.size(70)};
        attention.scale = dice.oneIn(2) ? attention.usualScale() : 3;
        attention.mask = static_cast<Mask>(dice.between(0, 2));
        attention.zeroesNan = dice.oneIn(2);
        return {attention, {}};
    }
    case 0:
        return {Matmul{dice.among({1, 1, 3}), dice.size(70), dice.size(110), dice.size(150)}, {}};
    case 1:
        return {Dense{dice.size(70), dice.size(110), dice.size(150), dice.oneIn(2)}, randomEpilogue(dice)};
    default: {
        Operator op{randomConv(dice), randomEpilogue(dice)};
        op.onSlices = canTakeSlices(op) && dice.oneIn(4);
        return op;
    }
    }
}

Operator randomNarrowOperator(Dice& dice, Precision precision) {
    using enum ElementType;
    Operator op{Dense{dice.size(70), dice.size(110), dice.size(150), dice.oneIn(2)}, randomEpilogue(dice), {precision}};
    NumberFormat& format = op.format;
    format.zeros = format.hasIntegerWeights() && dice.oneIn(2);
    if (format.hasIntegerWeights() && !format.hasIntegerSums()) {
        format.block = dice.among({0, 1, 7, 16, 32, 32, 128});
        return op;
    }
    if (!dice.oneIn(3)) {
        op.shape = randomConv(dice);
    } else if (format.hasIntegerSums() && dice.oneIn(8)) {
        op.shape = Dense{dice.size(3), dice.size(9), mostIntegerTerms};
    }
    if (format.hasIntegerSums()) {
        format.x = dice.oneIn(2) ? U8 : I8;
        format.y = std::array{F32, F32, U8, I8, I32, I32}.at(dice.between(0, 5));
        format.rowRanges = format.y == F32 && std::holds_alternative<Dense>(op.shape) && dice.oneIn(2);
        op.epilogue = format.y == I32 ? Epilogue() : op.epilogue;
    }
    return op;
}

KernelCase drawCase(Dice& dice, const Target& target, Precision precision, bool blas) {
    const Operator op = parseOperator(
        specOf(precision == Precision::F32 ? randomOperator(dice) : randomNarrowOperator(dice, precision)));
    const auto threads = static_cast<int>(dice.among({1, 1, 2, 3, 4}));
    const Space space = scheduleSpace(op, {.target = target, .threads = threads, .blas = blas});
    std::optional<Point> point = dice.oneIn(10) ? std::optional(space.baseline) : std::nullopt;
    while (!point) {
        Point drawn;
        for (const Knob& knob : space.knobs) {
            drawn.push_back(static_cast<int>(dice.between(0, static_cast<std::int64_t>(knob.values.size()) - 1)));
        }
        point = space.repaired(drawn);
    }
    return {op, space.configAt(*point), threads};
}

} // namespace

KernelCase randomCase(std::uint64_t seed, const Target& target, Precision precision) {
    Dice dice(seed);
    return drawCase(dice, target, precision, false);
}

KernelCase randomBlasCase(std::uint64_t seed, const Target& target, Precision precision) {
    for (Dice dice(seed);;) {
        if (KernelCase drawn = drawCase(dice, target, precision, true); callsBlas(drawn.config)) {
            return drawn;
        }
    }
}

} // namespace tw::test
