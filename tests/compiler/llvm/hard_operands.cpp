#include "tests/compiler/llvm/hard_operands.h"

#include "engine/base/text.h"
#include "tests/compiler/llvm/dice.h"

#include <array>
#include <cmath>
#include <functional>

namespace tw::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();

struct Varied {
    TensorInfo info;
    std::vector<float>* values = nullptr;

    std::int64_t indexAlong(std::size_t axis, std::size_t element) const {
        auto rest = static_cast<std::int64_t>(element);
        for (std::size_t inner = axis + 1; inner < info.shape.size(); ++inner) {
            rest /= info.shape[inner];
        }
        return rest % info.shape[axis];
    }

    void scale(const std::function<float(std::size_t element)>& factor) const {
        for (std::size_t element = 0; element < values->size(); ++element) {
            (*values)[element] *= factor(element);
        }
    }
};

/// The input, then the weights or a matmul's B, then the bias and the residual.
std::vector<Varied> tensorsOf(const Operator& op, Operands& operands) {
    std::vector<Varied> tensors;
    for (const TensorInfo& info : constantsOf(op)) {
        if (info.name != "slope") {
            tensors.push_back({info, &operands.constants[tensors.size()]});
        }
    }
    const std::vector<TensorInfo> inputs = inputsOf(op);
    tensors.insert(tensors.begin(), {inputs.front(), &operands.inputs.front()});
    if (inputs.size() > 1) {
        tensors.push_back({inputs.back(), &operands.inputs.back()});
    }
    return tensors;
}

std::vector<float> randomFactors(Dice& dice, std::int64_t count) {
    const std::int64_t widest = dice.among({3, 7, 20});
    std::vector<float> factors(static_cast<std::size_t>(count));
    std::ranges::generate(factors, [&] { return std::ldexp(1.0F, static_cast<int>(dice.between(-widest, widest))); });
    return factors;
}

/// Samples, rows, columns or channels.
std::string scaleAnAxis(Dice& dice, const Varied& tensor) {
    const auto axis = static_cast<std::size_t>(dice.between(0, std::ssize(tensor.info.shape) - 1));
    const std::vector<float> factors = randomFactors(dice, tensor.info.shape[axis]);
    tensor.scale([&](std::size_t element) { return factors[tensor.indexAlong(axis, element)]; });
    return concat(tensor.info.name, " scaled along axis ", axis);
}

std::string scalePixels(Dice& dice, const Varied& input) {
    const auto channels = static_cast<std::size_t>(input.info.shape.back());
    const std::vector<float> factors = randomFactors(dice, input.info.elements() / input.info.shape.back());
    input.scale([&](std::size_t element) { return factors[element / channels]; });
    return "pixels scaled";
}

/// As when a scaler is folded into the weights.
std::string changeUnits(Dice& dice, const Operator& op, const Varied& input, const Varied& weights) {
    const std::size_t depthAxis = std::holds_alternative<Matmul>(op.shape) ? weights.info.shape.size() - 2 : 1;
    const std::vector<float> factors = randomFactors(dice, weights.info.shape[depthAxis]);
    input.scale([&](std::size_t element) { return factors[element % factors.size()]; });
    weights.scale([&](std::size_t element) { return 1 / factors[weights.indexAlong(depthAxis, element)]; });
    return "channels in unequal units";
}

/// Each output channel of a convolution reads only some of the input channels.
std::string ignoreBands(Dice& dice, const Varied& weights) {
    const std::vector<std::int64_t>& shape = weights.info.shape;
    std::vector<float> kept(static_cast<std::size_t>(shape[0] * shape[1]));
    std::ranges::generate(kept, [&] { return dice.oneIn(3) ? 1.0F : 0.0F; });
    weights.scale([&](std::size_t element) { return kept[element / static_cast<std::size_t>(shape[2] * shape[3])]; });
    return "bands ignored";
}

/// Along each axis, the box covers one index, a range or all.
std::string fillABox(Dice& dice, const Varied& tensor, float value) {
    std::vector<bool> inside(tensor.values->size(), true);
    std::string text = concat(value, " in ", tensor.info.name);
    for (std::size_t axis = 0; axis < tensor.info.shape.size(); ++axis) {
        const std::int64_t extent = tensor.info.shape[axis];
        const bool whole = dice.oneIn(axis + 1 == tensor.info.shape.size() ? 2 : 6);
        const std::int64_t first = whole ? 0 : dice.between(0, extent - 1);
        const std::int64_t last = whole ? extent - 1 : dice.oneIn(2) ? first : dice.between(first, extent - 1);
        for (std::size_t element = 0; element < inside.size(); ++element) {
            const std::int64_t index = tensor.indexAlong(axis, element);
            inside[element] = inside[element] && first <= index && index <= last;
        }
        text += concat("[", first, "..", last, "]");
    }
    for (std::size_t element = 0; element < inside.size(); ++element) {
        (*tensor.values)[element] = inside[element] ? value : (*tensor.values)[element];
    }
    return text;
}

/// For each output, the sum of the absolute values of its terms. Each tap of a convolution's weights counts as the
/// largest one, since a tap that is tiny by chance does not make Winograd round less.
std::vector<float> magnitudesOf(Operator op, Operands operands) {
    for (const Varied& tensor : tensorsOf(op, operands)) {
        std::ranges::transform(*tensor.values, tensor.values->begin(), [](float value) { return std::abs(value); });
    }
    if (const auto* conv = std::get_if<Conv2d>(&op.shape)) {
        const auto taps = static_cast<std::size_t>(conv->h.kernel * conv->w.kernel);
        for (std::size_t first = 0; first < operands.constants[0].size(); first += taps) {
            const std::span window = std::span(operands.constants[0]).subspan(first, taps);
            const bool finite = std::ranges::all_of(window, [](float value) { return std::isfinite(value); });
            std::ranges::fill(window, finite ? std::ranges::max(window) : notANumber);
        }
    }
    op.epilogue.activation = Activation::None;
    return referenceOutput(op, operands);
}

/// What a NaN or an infinity leaves of an output is exact, unless outputs of such magnitude `mayDiffer`.
Exercise exerciseWith(const Operator& op, const Operands& operands, std::string description, bool mayDiffer) {
    const std::vector<float> expected = referenceOutput(op, operands);
    Exercise exercise{operands, std::move(description), {expected.begin(), expected.end()}, {}};
    const double beyondRange = mayDiffer ? notANumber : 0;
    for (const float magnitude : magnitudesOf(op, operands)) {
        exercise.tolerances.push_back(magnitude < 1e38F ? 1e-4 * magnitude : beyondRange);
    }
    return exercise;
}

} // namespace

std::string Exercise::faultIn(const Tensor& found) const {
    for (std::size_t index = 0; index < expected.size(); ++index) {
        const double value = found.at(index);
        const bool agrees = std::isnan(expected[index])
                                ? std::isnan(value)
                                : value == expected[index] || std::abs(value - expected[index]) <= tolerances[index];
        if (!agrees && !std::isnan(tolerances[index])) {
            return concat(description, ": output ", index, " is ", value, ", not ", expected[index], " within ",
                          tolerances[index]);
        }
    }
    return {};
}

Exercise plainExercise(const Operator& op) {
    if (op.format.hasIntegerWeights() || std::holds_alternative<Attention>(op.shape)) {
        const Expectation right = expectationFor(op);
        return {randomOperands(op, right.seed),
                "plain operands",
                {right.output.begin(), right.output.end()},
                std::vector(right.output.size(), right.tolerance)};
    }
    Exercise exercise = exerciseWith(op, randomOperands(op), "plain operands", false);
    const double ofAll = toleranceFor(std::vector<float>(exercise.expected.begin(), exercise.expected.end()));
    for (double& tolerance : exercise.tolerances) {
        tolerance = std::min(tolerance, ofAll);
    }
    return exercise;
}

Exercise hardExercise(const Operator& op, std::uint64_t seed) {
    Dice dice(seed);
    Operands operands = randomOperands(op);
    const std::vector<Varied> tensors = tensorsOf(op, operands);
    const Varied& input = tensors[0];
    const Varied& weights = tensors[1];
    std::vector<std::string> changes;
    const auto sometimes = [&](std::int64_t odds, const std::function<std::string()>& change) {
        if (dice.oneIn(odds)) {
            changes.push_back(change());
        }
    };
    const Varied& spoiled = dice.oneIn(4) ? tensors[dice.between(1, std::ssize(tensors) - 1)] : input;
    if (&spoiled == &input) {
        sometimes(3, [&] { return scaleAnAxis(dice, input); });
        sometimes(6, [&] { return scalePixels(dice, input); });
        sometimes(4, [&] { return changeUnits(dice, op, input, weights); });
        sometimes(4, [&] { return fillABox(dice, input, 0); });
        if (std::holds_alternative<Conv2d>(op.shape) && weights.info.shape[1] <= 16) {
            sometimes(3, [&] { return ignoreBands(dice, weights); });
        }
    }
    sometimes(5, [&] { return scaleAnAxis(dice, weights); });
    constexpr std::array values = {notANumber, -notANumber, infinity, -infinity, -9999.0F, 1e9F, -3.4e38F};
    const float value = values.at(dice.between(0, std::ssize(values) - 1));
    if (changes.empty() || !dice.oneIn(4)) {
        changes.push_back(fillABox(dice, spoiled, value));
    }

    *weights.values = tensorOfFloats({weights.info.type}, *weights.values).floats();

    // Whether a sum overflows depends on its order, and whether padding is multiplied by a weight is left open.
    const bool areFinite = std::ranges::all_of(*weights.values, [](float weight) { return std::isfinite(weight); });
    const bool mayDiffer = std::isfinite(value) || (!areFinite && std::holds_alternative<Conv2d>(op.shape));
    return exerciseWith(op, operands, join(changes, ", "), mayDiffer);
}

} // namespace tw::test
