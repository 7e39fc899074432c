#include "engine/runner/reference.h"
#include "engine/trial/tensor.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

/// SplitMix64. The standard's distributions differ from library to library, and are slower.
class Random {
public:
    explicit Random(int seed) : state_(static_cast<std::uint64_t>(seed) << 32) {}

    /// The mean square of signedValues(tensor, 1).
    static constexpr double meanSquare = 0.4375;

    /// From a quarter of the scale to all of it, with either sign, so that no term of a sum is too small to be missed.
    std::vector<float> signedValues(const TensorInfo& tensor, double scale) {
        std::vector<float> values(tensor.elements());
        for (float& value : values) {
            const double even = static_cast<std::int32_t>(next() >> 32) * (0.75 / 0x1p31);
            value = static_cast<float>(scale * (even + std::copysign(0.25, even)));
        }
        return values;
    }

    /// From `least` to `most`.
    std::vector<float> wholeValues(const TensorInfo& tensor, int least, int most) {
        std::vector<float> values(tensor.elements());
        for (float& value : values) {
            value =
                static_cast<float>(least + static_cast<int>((next() >> 32) % static_cast<unsigned>(most - least + 1)));
        }
        return values;
    }

private:
    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        return (bits ^ bits >> 27) * 0x94d049bb133111eb;
    }

    std::uint64_t state_;
};

/// Where the values that reach the activation should lie: mostly where it passes them on, a few beyond each bound.
struct Aim {
    double centre = 0;
    double spread = 1;
};

Aim aimFor(const Epilogue& epilogue) {
    if (epilogue.activation != Activation::Clip) {
        return {};
    }
    // Exporters write the largest float for no bound.
    const auto bound = [](float value) { return std::abs(value) < 1e12 ? static_cast<double>(value) : 0.0; };
    const double low = bound(epilogue.clipMin);
    const double high = bound(epilogue.clipMax);
    const double reach = std::max(std::abs(low), std::abs(high));
    if (reach < 1e-12) {
        return {};
    }
    if (epilogue.clipMin <= 0 && epilogue.clipMax >= 0) {
        return {0, reach / 2.5};
    }
    // The range lies to one side of zero, and only a bias can move the sums there.
    if (epilogue.bias && low != 0 && high != 0 && low != high) {
        return {(low + high) / 2, (high - low) / 5};
    }
    return {0, reach * 1.5};
}

std::vector<float> biasValues(Random& random, const TensorInfo& tensor, const Epilogue& epilogue) {
    const Aim aim = aimFor(epilogue);
    const bool flattensNegatives =
        epilogue.activation == Activation::Relu || (epilogue.activation == Activation::Clip && epilogue.clipMin == 0);
    std::vector<float> values = random.signedValues(tensor, aim.spread / 2);
    for (float& value : values) {
        // With a positive bias, a sum or its mirror image gets past a ReLU.
        value = static_cast<float>(aim.centre) + (flattensNegatives ? std::abs(value) : value);
    }
    return values;
}

std::vector<float> powersOfTwo(Random& random, const TensorInfo& tensor, int least, int most) {
    std::vector<float> values = random.wholeValues(tensor, least, most);
    std::ranges::transform(values, values.begin(), [](float power) { return std::exp2(power); });
    return values;
}

/// Replaces floats by what the operator's tensors hold, and keeps the size of the sums. Bytes take all their values, so
/// that an instruction that saturates is found out.
class Narrower {
public:
    Narrower(const Operator& op, Random& random)
        : op_(op), random_(random), levels_(op.format.type == Precision::W4 ? 8 : 128),
          power_(std::ilogb(sumScaleOf(op) / (levels_ / 2.0 * std::sqrt(static_cast<double>(termsOf(op)))))) {}

    void narrow(const TensorInfo& tensor, std::vector<float>& values) const {
        const bool exact = op_.format.hasIntegerSums();
        if (isNarrowFloat(tensor.type)) {
            values = tensorOfFloats({tensor.type}, values).floats();
        } else if (tensor.type != ElementType::F32) {
            const int least = tensor.type == ElementType::U8 ? 0 : -levels_;
            values = random_.wholeValues(tensor, least, least + 2 * levels_ - 1);
        } else if (tensor.name == "scales") {
            values = exact ? powersOfTwo(random_, tensor, power_ - 1, power_)
                           : random_.signedValues(tensor, std::ldexp(2, power_));
        } else if (tensor.name == "zeros") {
            values = random_.wholeValues(tensor, -4, 4);
        } else if (tensor.name == "ranges") {
            values = ranges(tensor);
        } else if (exact && tensor.name == "slope") {
            values = powersOfTwo(random_, tensor, -2, 1);
        } else if (exact) {
            for (float& value : values) {
                value = std::ldexp(std::round(std::ldexp(value, -power_ - powerOfX)), power_ + powerOfX);
            }
        }
    }

private:
    static constexpr int powerOfX = -6;

    std::vector<float> ranges(const TensorInfo& tensor) const {
        const auto middleOf = [](ElementType type) { return type == ElementType::U8 ? 128.0F : 0.0F; };
        std::vector<float> values = random_.wholeValues(tensor, 1, 16);
        for (std::size_t at = 0; at < values.size(); at += 2) {
            const bool isOfY = op_.format.requantises() && at + 2 == values.size();
            // Some of Y saturates.
            values[at] = isOfY ? static_cast<float>(sumScaleOf(op_) / 70)
                               : std::ldexp(1.0F, powerOfX - static_cast<int>(values[at]) % 2);
            values[at + 1] += middleOf(isOfY ? op_.format.y : op_.format.x);
        }
        return values;
    }

    const Operator& op_;
    Random& random_;
    int levels_;
    /// Of the weights' scales.
    int power_;
};

} // namespace

std::span<const float> Operands::named(const Operator& op, std::string_view name) const {
    for (const auto& [tensors, values] : {std::pair(inputsOf(op), &inputs), {constantsOf(op), &constants}}) {
        if (const auto found = std::ranges::find(tensors, name, &TensorInfo::name); found != tensors.end()) {
            return values->at(found - tensors.begin());
        }
    }
    return {};
}

double sumScaleOf(const Operator& op) {
    return aimFor(op.epilogue).spread;
}

Operands randomOperands(const Operator& op, int seed) {
    const double sumScale = sumScaleOf(op);
    const double terms = static_cast<double>(flopOf(op)) / 2 / static_cast<double>(outputOf(op).elements());
    // Attention's scores are spread so that neither one key nor the mean of all decides.
    const auto* attention = std::get_if<Attention>(&op.shape);
    const double weightScale = attention != nullptr ? attention->usualScale() / attention->scale / Random::meanSquare
                                                    : sumScale / (Random::meanSquare * std::sqrt(terms));
    // Some slopes exceed 1, where max(x, slope * x) is not a PReLU.
    constexpr double slopeScale = 1.5;

    Random random(seed);
    const Narrower narrower(op, random);
    Operands operands;
    for (const TensorInfo& tensor : inputsOf(op)) {
        const bool weighs = tensor.name == "B" || tensor.name == "K";
        const double scale = tensor.name == "residual" ? sumScale / 2 : weighs ? weightScale : 1;
        operands.inputs.push_back(random.signedValues(tensor, scale));
        narrower.narrow(tensor, operands.inputs.back());
    }
    for (const TensorInfo& tensor : constantsOf(op)) {
        operands.constants.push_back(tensor.name == "bias"
                                         ? biasValues(random, tensor, op.epilogue)
                                         : random.signedValues(tensor, tensor.name == "W" ? weightScale : slopeScale));
        narrower.narrow(tensor, operands.constants.back());
    }
    return operands;
}

} // namespace tw
