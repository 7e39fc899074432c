// Operators that make each output from a few positions along some axes: pooling and LRN.
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/taps.h"

#include <algorithm>

namespace tw::network {
namespace {

/// A pool's windows along one axis.
struct Windows : ConvAxis {
    std::size_t axis = 0;
    std::int64_t count = 0;

    std::int64_t startOf(std::int64_t window) const { return window * stride - padBefore; }

    /// How many of the window's taps lie before a position of the input.
    std::int64_t tapsBefore(std::int64_t window, std::int64_t edge) const {
        return std::clamp<std::int64_t>((edge - startOf(window) + dilation - 1) / dilation, 0, kernel);
    }

    std::int64_t tapsInside(std::int64_t window) const { return tapsBefore(window, size) - tapsBefore(window, 0); }

    /// The windows from the one to the other lie wholly inside the input.
    std::int64_t firstInside() const { return std::min(count, (padBefore + stride - 1) / stride); }
    std::int64_t endInside() const {
        return std::clamp((size + padBefore - reach() + stride) / stride, firstInside(), count);
    }

    bool leaveInput() const { return endInside() - firstInside() < count; }
};

std::vector<Windows> windowsOf(Lowering& lowering) {
    std::vector<Windows> all;
    for (const ConvAxis& along : poolAxesOf(lowering.node())) {
        const std::size_t axis = all.size() + 2;
        const Windows& windows = all.emplace_back(Windows{along, axis, lowering.outputShape()[axis].fixed()});
        requireFewTaps(windows.firstInside() + windows.count - windows.endInside(), 1);
        for (const auto& [first, end] :
             {std::pair<std::int64_t, std::int64_t>(0, windows.firstInside()), {windows.endInside(), windows.count}}) {
            for (std::int64_t window = first; window < end; ++window) {
                if (windows.tapsInside(window) == 0) {
                    throw Unsupported("has a window that lies wholly in its padding");
                }
            }
        }
    }
    return all;
}

/// The input. If some windows leave it, a copy with `fill` around it.
View paddedInput(Lowering& lowering, const std::vector<Windows>& all, const Formula& fill) {
    if (std::ranges::none_of(all, &Windows::leaveInput)) {
        return lowering.storedInput(0);
    }
    const Operand input = lowering.input(0);
    Shape shape = input.shape;
    Shape before(shape.size());
    for (const Windows& windows : all) {
        before[windows.axis] = windows.padBefore;
        shape[windows.axis] =
            windows.padBefore + std::max(windows.size, windows.startOf(windows.count - 1) + windows.reach());
    }
    View padded = lowering.allocate(shape, input.order(), input.formula.type());
    lowering.store(fillAround(lowering, padded, input.shape, before, fill), input.formula);
    return padded;
}

LoopNest overWindows(Lowering& lowering, const std::vector<Windows>& all, Reduction reduction) {
    View taps = paddedInput(lowering, all, identityOf(reduction, lowering.outputType()));
    LoopNest nest{
        .target = lowering.allocateOutput(Operand(taps).order()), .result = total(taps.type), .reduction = reduction};
    for (const Windows& windows : all) {
        nest.reducedExtents.emplace_back(windows.kernel);
        taps.shape.emplace_back(windows.kernel);
        taps.strides.push_back(taps.strides[windows.axis] * windows.dilation);
        taps = sliced(taps, windows.axis, 0, windows.count, windows.stride);
    }
    nest.term = taps;
    return nest;
}

/// One over the taps that count, for each window of the axis. A tap beyond the padding, as with ceil_mode, never does.
Formula sharesOf(Lowering& lowering, const Windows& windows, const Shape& output) {
    const bool countsPadding = lowering.node().integer("count_include_pad", 0) != 0;
    const auto shareOf = [&](std::int64_t window) {
        return 1 / static_cast<float>(countsPadding ? windows.tapsBefore(window, windows.size + windows.padAfter)
                                                    : windows.tapsInside(window));
    };
    const float full = 1 / static_cast<float>(windows.kernel);
    if (!windows.leaveInput() || (countsPadding && shareOf(windows.count - 1) == full)) {
        return full;
    }
    const auto tableOf = [&](std::int64_t first, std::int64_t end) {
        std::vector<float> shares;
        for (std::int64_t window = first; window < end; ++window) {
            shares.push_back(shareOf(window));
        }
        return lowering.constant(shares, {end - first});
    };
    const bool small = windows.count <= smallTable;
    const View shares = small ? tableOf(0, windows.count) : lowering.allocate({windows.count}, rowMajor(1));
    if (!small) {
        const std::int64_t first = windows.firstInside();
        const std::int64_t end = windows.endInside();
        lowering.store(sliced(shares, 0, 0, first), tableOf(0, first));
        lowering.store(sliced(shares, 0, first, end - first), full);
        lowering.store(sliced(shares, 0, end, windows.count - end), tableOf(end, windows.count));
    }
    View along{shares.buffer, output, Shape(output.size())};
    along.strides[windows.axis] = 1;
    return along;
}

void averagePool(Lowering& lowering) {
    const std::vector<Windows> all = windowsOf(lowering);
    LoopNest nest = overWindows(lowering, all, Reduction::Sum);
    for (const Windows& windows : all) {
        nest.result = nest.result * sharesOf(lowering, windows, nest.target.shape);
    }
    lowering.add(nest);
    lowering.setOutput(nest.target);
}

void lpPool(Lowering& lowering) {
    const auto p = static_cast<double>(lowering.node().integer("p", 2));
    LoopNest nest = overWindows(lowering, windowsOf(lowering), Reduction::Sum);
    nest.term = power(absolute(nest.term), p);
    nest.result = power(nest.result, 1 / p);
    lowering.add(nest);
    lowering.setOutput(nest.target);
}

/// A tap in the padding reads the nearest one inside, which changes no maximum.
Taps tapsOf(const Windows& windows) {
    Taps taps{windows.axis, windows.kernel};
    for (std::int64_t window = 0; window < windows.count; ++window) {
        const std::int64_t first = windows.tapsBefore(window, 0);
        const std::int64_t last = windows.tapsBefore(window, windows.size) - 1;
        for (std::int64_t tap = 0; tap < windows.kernel; ++tap) {
            taps.positions.push_back(windows.startOf(window) + std::clamp(tap, first, last) * windows.dilation);
        }
    }
    return taps;
}

/// Small tables of positions spare an image the copy that padding takes.
void maxPool(Lowering& lowering) {
    const std::vector<Windows> all = windowsOf(lowering);
    if (std::ranges::any_of(all, [](const Windows& windows) { return windows.count > smallTable / windows.kernel; })) {
        const LoopNest nest = overWindows(lowering, all, Reduction::Maximum);
        lowering.add(nest);
        lowering.setOutput(nest.target);
        return;
    }
    const View source = lowering.storedInput(0);
    const View output = lowering.allocateOutput(Operand(source).order());
    storeOverTaps(lowering, output, source, transformed(all, tapsOf), Reduction::Maximum);
    lowering.setOutput(output);
}

/// The squares are padded along the channels, so that each tap is a whole vector there.
void localResponseNormalization(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::int64_t size = view.within("size", view.integer("size", 0), 1, 1 << 16);
    Shape padded = view.shape(0, 2);
    padded[1] = padded[1] + (size - 1);
    Shape before(padded.size());
    before[1] = (size - 1) / 2;
    const View x = lowering.storedInput(0);
    View squares = lowering.allocate(padded, Operand(x).order(), x.type);
    const Formula element = x;
    lowering.store(fillAround(lowering, squares, x.shape, before, 0), element * element);

    squares.shape = x.shape;
    squares.shape.emplace_back(size);
    squares.strides.push_back(squares.strides[1]);
    const float alpha = view.node.attributeOr("alpha", 1e-4F) / static_cast<float>(size);
    const Formula base = multiplyAdd(total(x.type), alpha, view.node.attributeOr("bias", 1.0F));
    const View output = lowering.allocateOutput(Operand(x).order());
    lowering.add(
        LoopNest{output, x / power(base, view.node.attributeOr("beta", 0.75F)), {size}, Reduction::Sum, squares});
    lowering.setOutput(output);
}

} // namespace

LoweringRules windowRules() {
    LoweringRules rules = {{"AveragePool", averagePool},
                           {"GridSample", lowerGridSample},
                           {"LpPool", lpPool},
                           {"LRN", localResponseNormalization},
                           {"MaxPool", maxPool}};
    addRule(rules, lowerResize, {"Resize", "Upsample"});
    return rules;
}

} // namespace tw::network
