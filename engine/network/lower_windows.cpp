// Operators that make each output from a few positions along some axes: pooling and LRN.
#include "engine/network/lowering_rules.h"
#include "engine/task/text.h"

#include <algorithm>

namespace tw::network {
namespace {

using graph::NodeView;

/// Moves the view along the taps' axis and along `tapAxis`, by strides where those can, and else by a lookup.
void followTaps(View& view, const Taps& taps, std::size_t tapAxis) {
    const Integers& positions = taps.positions;
    const std::int64_t first = positions.front();
    const std::int64_t perTap = taps.count > 1 ? positions[1] - first : 0;
    const std::int64_t perOutput = std::ssize(positions) > taps.count ? positions[taps.count] - first : 0;
    const std::int64_t stride = view.strides[taps.axis];
    Lookup lookup{Integers(view.strides.size())};
    bool regular = true;
    for (std::int64_t index = 0; index < std::ssize(positions); ++index) {
        regular = regular && positions[index] == first + index / taps.count * perOutput + index % taps.count * perTap;
        lookup.offsets.push_back(positions[index] * stride);
    }
    if (regular) {
        view.offset += first * stride;
        view.strides[taps.axis] = perOutput * stride;
        view.strides[tapAxis] = perTap * stride;
        return;
    }
    view.strides[taps.axis] = 0;
    lookup.strides[taps.axis] = taps.count;
    lookup.strides[tapAxis] = 1;
    view.lookups.push_back(std::move(lookup));
}

/// A tap in the padding reads the nearest one inside: that changes no maximum, and has no weight in an average.
Taps windowTaps(const NodeView& view, std::size_t axis, const ConvAxis& window, std::int64_t outputs) {
    requireFewTaps(outputs, static_cast<double>(window.kernel));
    const bool averages = view.node.op == "AveragePool";
    const bool countsPadding = view.integer("count_include_pad", 0) != 0;
    Taps taps{axis, window.kernel};
    for (std::int64_t output = 0; output < outputs; ++output) {
        const std::int64_t start = output * window.stride - window.padBefore;
        const auto tapsBefore = [&](std::int64_t edge) {
            return std::clamp<std::int64_t>((edge - start + window.dilation - 1) / window.dilation, 0, window.kernel);
        };
        const std::int64_t first = tapsBefore(0);
        const std::int64_t end = tapsBefore(window.size);
        if (first == end) {
            throw Unsupported("has a window that lies wholly in its padding");
        }
        // With ceil_mode a window can reach beyond the padding too, and that part never counts.
        const std::int64_t counted = countsPadding ? tapsBefore(window.size + window.padAfter) : end - first;
        for (std::int64_t tap = 0; tap < window.kernel; ++tap) {
            taps.positions.push_back(start + std::clamp(tap, first, end - 1) * window.dilation);
            if (averages) {
                taps.weights.push_back(tap >= first && tap < end ? 1 / static_cast<float>(counted) : 0);
            }
        }
    }
    return taps;
}

void pool(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View source = lowering.storedInput(0);
    const View output = lowering.allocateOutput(Operand(source).order());
    std::vector<Taps> taps;
    for (const ConvAxis& window : graph::poolAxesOf(view)) {
        const std::size_t axis = taps.size() + 2;
        taps.push_back(windowTaps(view, axis, window, output.shape[axis]));
    }
    lowering.add(
        overTaps(lowering, output, source, taps, view.node.op == "MaxPool" ? Reduction::Maximum : Reduction::Sum));
    lowering.setOutput(output);
}

/// The squares are padded along the channels, so that each tap is a whole vector there.
void localResponseNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::int64_t size = view.within("size", view.integer("size", 0), 1, 1 << 16);
    Shape padded = view.shape(0, 2);
    padded[1] += size - 1;
    Integers before(padded.size());
    before[1] = (size - 1) / 2;
    const View x = lowering.storedInput(0);
    View squares = lowering.allocate(padded, Operand(x).order());
    const Formula element = x;
    storePadded(lowering, squares, {element * element, x.shape}, before, 0);

    squares.shape = x.shape;
    squares.shape.push_back(size);
    squares.strides.push_back(squares.strides[1]);
    const float alpha = view.node.attributeOr("alpha", 1e-4F) / static_cast<float>(size);
    const Formula base = multiplyAdd(total(), alpha, view.node.attributeOr("bias", 1.0F));
    const View output = lowering.allocateOutput(Operand(x).order());
    lowering.add(
        LoopNest{output, x / power(base, view.node.attributeOr("beta", 0.75F)), {size}, Reduction::Sum, squares});
    lowering.setOutput(output);
}

} // namespace

void requireFewTaps(std::int64_t outputs, double tapsOfEach) {
    constexpr std::int64_t most = 1 << 24;
    if (!(static_cast<double>(outputs) * tapsOfEach <= most)) {
        throw Unsupported(concat("reads more than ", most, " positions along one axis"));
    }
}

LoopNest overTaps(Lowering& lowering, const View& target, View source, const std::vector<Taps>& taps,
                  Reduction reduction) {
    LoopNest nest{.target = target, .reduction = reduction};
    source.shape = target.shape;
    for (const Taps& along : taps) {
        nest.reducedExtents.push_back(along.count);
        source.shape.push_back(along.count);
    }
    source.strides.resize(source.shape.size());
    Formula weight = 1;
    float commonWeight = 1;
    std::size_t tapAxis = target.shape.size();
    for (const Taps& along : taps) {
        followTaps(source, along, tapAxis);
        if (std::ranges::adjacent_find(along.weights, std::not_equal_to<>()) != along.weights.end()) {
            Shape shape(source.shape.size(), 1);
            shape[along.axis] = target.shape[along.axis];
            shape[tapAxis] = along.count;
            weight = weight * broadcastTo(lowering.constant(along.weights, shape), source.shape);
        } else if (!along.weights.empty()) {
            commonWeight *= along.weights.front();
        }
        ++tapAxis;
    }
    nest.term = source * weight;
    nest.result = total() * commonWeight;
    return nest;
}

LoweringRules windowRules() {
    LoweringRules rules = {{"LRN", localResponseNormalization}};
    graph::addRule(rules, pool, {"AveragePool", "MaxPool"});
    graph::addRule(rules, lowerResize, {"Resize", "Upsample"});
    return rules;
}

} // namespace tw::network
