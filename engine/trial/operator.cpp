#include "engine/trial/operator.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace tw {
namespace {

constexpr std::int64_t maxDimension = std::int64_t{1} << 24;
constexpr std::int64_t maxKernel = 1024;
constexpr double maxElements = 1 << 30;
constexpr double maxFlop = 1e13;

[[noreturn]] void refuse(const std::string& message) {
    throw InputError("bad_operator", message);
}

void requireRange(std::string_view name, std::int64_t value, std::int64_t low, std::int64_t high = maxDimension) {
    if (value < low || value > high) {
        refuse(concat(name, " is ", value, "; give a value from ", low, " to ", high, "."));
    }
}

void requireFits(const std::string& name, const std::vector<std::int64_t>& shape) {
    if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) > maxElements) {
        refuse(concat("Tensor ", name, " would be larger than 4 GiB; tune a smaller shape."));
    }
}

void validateAxis(const ConvAxis& axis, std::string_view name) {
    requireRange(name, axis.size, 1);
    requireRange("The kernel size", axis.kernel, 1, maxKernel);
    requireRange("The stride", axis.stride, 1);
    requireRange("The dilation", axis.dilation, 1);
    requireRange("The padding", axis.padBefore, 0);
    requireRange("The padding", axis.padAfter, 0);
    if (axis.reach() > axis.padded()) {
        refuse(concat("The kernel spans ", axis.reach(), " pixels but ", name, " with its padding is only ",
                      axis.padded(), "; use a smaller kernel, or a larger input or padding."));
    }
}

void validateShape(const Dense& dense) {
    requireRange("m", dense.m, 1);
    requireRange("n", dense.n, 1);
    requireRange("k", dense.k, 1);
}

void validateShape(const Matmul& matmul) {
    requireRange("batch", matmul.batch, 1);
    validateShape(Dense{matmul.m, matmul.n, matmul.k});
}

void validateShape(const Conv2d& conv) {
    requireRange("n", conv.n, 1);
    requireRange("ci", conv.ci, 1);
    requireRange("co", conv.co, 1);
    requireRange("groups", conv.groups, 1);
    validateAxis(conv.h, "h");
    validateAxis(conv.w, "w");
    if (conv.ci % conv.groups != 0 || conv.co % conv.groups != 0) {
        refuse(concat("groups is ", conv.groups, "; give a number that divides both ci (", conv.ci, ") and co (",
                      conv.co, ")."));
    }
    requireFits("X with its padding", {conv.h.padded(), conv.w.padded(), conv.ci});
}

void validateShape(const Attention& attention) {
    requireRange("batch", attention.batch, 1);
    requireRange("heads", attention.heads, 1);
    requireRange("queries", attention.queries, 1);
    requireRange("keys", attention.keys, 1);
    requireRange("depth", attention.depth, 1);
    requireRange("value_depth", attention.valueDepth, 1);
    if (std::isnan(attention.scale) || attention.scale < 1e-9F || attention.scale > 1e9F) {
        refuse(concat("scale is ", attention.scale, "; give a value from 1e-9 to 1e9."));
    }
}

void validateFormat(const Operator& op) {
    const NumberFormat& format = op.format;
    const bool isDense = std::holds_alternative<Dense>(op.shape);
    if (!isDense && (format.type == Precision::W8 || format.type == Precision::W4 || format.rowRanges)) {
        refuse("Only a dense takes type=w8, type=w4 or ranges=rows; use type=i8 or type=f16.");
    }
    requireRange("block", format.block, 0);
    if (format.y == ElementType::I32 && op.epilogue != Epilogue{}) {
        refuse("y=i32 gives the bare sums; leave out the bias, the activation and the residual, or use y=f32.");
    }
    if (format.rowRanges && format.y != ElementType::F32) {
        refuse("ranges=rows gives float32; leave out y.");
    }
    if (format.hasIntegerSums() && termsOf(op) > mostIntegerTerms) {
        refuse(concat("A sum of ", termsOf(op), " products of bytes can overflow 32 bits; the most is ",
                      mostIntegerTerms, "."));
    }
}

/// Exact for all that validate lets through.
double realFlopOf(const Operator& op) {
    const auto outputs = static_cast<double>(outputOf(op).elements());
    if (const auto* attention = std::get_if<Attention>(&op.shape)) {
        return 2 * (outputs / static_cast<double>(attention->valueDepth)) *
               static_cast<double>(attention->keys * (attention->depth + attention->valueDepth));
    }
    return 2 * outputs * static_cast<double>(termsOf(op));
}

} // namespace

float Attention::usualScale() const {
    return static_cast<float>(1 / std::sqrt(static_cast<double>(depth)));
}

std::int64_t TensorInfo::elements() const {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

bool canTakeSlices(const Operator& op) {
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    return conv != nullptr && conv->groups == 1 && !op.format.hasIntegerSums();
}

void validate(const Operator& op) {
    std::visit([](const auto& shape) { validateShape(shape); }, op.shape);
    if (std::holds_alternative<Matmul>(op.shape) && op.epilogue != Epilogue{}) {
        refuse("A matmul takes no bias, activation or residual; use dense.");
    }
    if (std::isnan(op.epilogue.clipMin) || std::isnan(op.epilogue.clipMax) ||
        op.epilogue.clipMin > op.epilogue.clipMax) {
        refuse("The clip range is empty; give a min that is at most max.");
    }
    for (const auto& tensors : {inputsOf(op), constantsOf(op), {outputOf(op)}}) {
        for (const TensorInfo& tensor : tensors) {
            requireFits(tensor.name, tensor.shape);
        }
    }
    validateFormat(op);
    if (op.onSlices && !canTakeSlices(op)) {
        refuse("slices=1 is for a conv2d without groups or type=i8; leave it out.");
    }
    if (realFlopOf(op) > maxFlop) {
        refuse("One call would take more than 10^13 operations; tune a smaller shape.");
    }
}

std::vector<TensorInfo> inputsOf(const Operator& op) {
    std::vector<TensorInfo> inputs;
    if (const auto* matmul = std::get_if<Matmul>(&op.shape)) {
        inputs = {{"A", {matmul->batch, matmul->m, matmul->k}}, {"B", {matmul->batch, matmul->k, matmul->n}}};
    } else if (const auto* dense = std::get_if<Dense>(&op.shape)) {
        inputs = {{"X", {dense->m, dense->k}, op.format.x}};
    } else if (const auto* attention = std::get_if<Attention>(&op.shape)) {
        const auto& [batch, heads, queries, keys, depth, valueDepth, scale, mask, zeroesNan] = *attention;
        inputs = {{"Q", {batch, queries, heads, depth}},
                  {"K", {batch, keys, heads, depth}},
                  {"V", {batch, keys, heads, valueDepth}},
                  {"M", {batch, keys, queries}},
                  {"keep", {batch, keys, queries}}};
        inputs.resize(3 + static_cast<std::size_t>(mask));
    } else {
        const auto& conv = std::get<Conv2d>(op.shape);
        inputs = {{"X", {conv.n, conv.h.size, conv.w.size, conv.ci}, op.format.x}};
    }
    if (op.epilogue.residual != Residual::None) {
        inputs.push_back({"residual", outputOf(op).shape});
    }
    if (op.format.hasIntegerSums()) {
        const std::int64_t ofX = op.format.rowRanges ? inputs.front().shape.front() : 1;
        inputs.push_back({"ranges", {ofX + (op.format.requantises() ? 1 : 0), 2}});
    }
    return inputs;
}

std::vector<TensorInfo> constantsOf(const Operator& op) {
    using enum ElementType;
    const NumberFormat& format = op.format;
    const ElementType weights = std::array{F32, F16, BF16, I8, I8, I8}.at(static_cast<std::size_t>(format.type));
    std::vector<TensorInfo> constants;
    if (const auto* dense = std::get_if<Dense>(&op.shape)) {
        constants = {{"W", {dense->n, dense->k}, weights}};
    } else if (const auto* conv = std::get_if<Conv2d>(&op.shape)) {
        constants = {{"W", {conv->co, conv->ci / conv->groups, conv->h.kernel, conv->w.kernel}, weights}};
    }
    const std::int64_t channels = outputOf(op).shape.back();
    if (op.epilogue.bias) {
        constants.push_back({"bias", {channels}});
    }
    if (op.epilogue.activation == Activation::PRelu) {
        constants.push_back({"slope", {channels}});
    }
    const std::int64_t blocks = format.block <= 0 ? 1 : (termsOf(op) - 1) / format.block + 1;
    if (format.hasIntegerWeights() && format.y != I32) {
        constants.push_back({"scales", {channels, blocks}});
    }
    if (format.zeros) {
        constants.push_back({"zeros", {channels, blocks}});
    }
    return constants;
}

TensorInfo outputOf(const Operator& op) {
    if (const auto* matmul = std::get_if<Matmul>(&op.shape)) {
        return {"Y", {matmul->batch, matmul->m, matmul->n}};
    }
    if (const auto* dense = std::get_if<Dense>(&op.shape)) {
        return {"Y", {dense->m, dense->n}, op.format.y};
    }
    if (const auto* attention = std::get_if<Attention>(&op.shape)) {
        return {"Y", {attention->batch, attention->queries, attention->heads, attention->valueDepth}};
    }
    const auto& conv = std::get<Conv2d>(op.shape);
    return {"Y", {conv.n, conv.h.outputs(), conv.w.outputs(), conv.co}, op.format.y};
}

std::int64_t termsOf(const Operator& op) {
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    return conv != nullptr ? conv->ci / conv->groups * conv->h.kernel * conv->w.kernel
                           : inputsOf(op).front().shape.back();
}

std::int64_t flopOf(const Operator& op) {
    return static_cast<std::int64_t>(realFlopOf(op));
}

} // namespace tw
