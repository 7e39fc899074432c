#include "engine/compiler/families/product.h"

#include "engine/compiler/families/tiling.h"

namespace tw {
namespace {

// The depthwise kernel unrolls a line of the window, and has one variant for each way it meets the border.
constexpr std::int64_t widestDepthwiseKernel = 31;

Product convProduct(const Conv2d& conv, Algorithm algorithm, bool padded) {
    const std::int64_t height = conv.h.outputs();
    const std::int64_t width = conv.w.outputs();
    const std::int64_t taps = conv.h.kernel * conv.w.kernel;
    if (algorithm == Algorithm::Depthwise) {
        return {.batches = conv.n * height,
                .rows = width,
                .columns = conv.co,
                .depth = conv.ci / conv.groups,
                .taps = taps,
                .linear = false};
    }
    if (isWinograd(algorithm)) {
        const std::int64_t edge = winogradEdge(algorithm);
        return {.rows = conv.n * divideUp(height, edge) * divideUp(width, edge),
                .columns = conv.co,
                .depth = conv.ci,
                .taps = (edge + 2) * (edge + 2),
                .linear = false};
    }
    const bool pointwise = taps == 1 && conv.h.stride == 1 && conv.w.stride == 1 && !padded;
    return {.batches = pointwise ? 1 : conv.n,
            .groups = conv.groups,
            .rows = (pointwise ? conv.n : 1) * height * width,
            .columns = conv.co / conv.groups,
            .depth = conv.ci / conv.groups,
            .taps = taps,
            .linear = pointwise};
}

bool suitsWinograd(const ConvAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1 && axis.dilation == 1;
}

/// Whether whole groups fill a vector of outputs, and their inputs at most two.
bool hasSmallGroups(const Conv2d& conv, int lanes) {
    const std::int64_t outputs = conv.co / conv.groups;
    return conv.groups > 1 && outputs < lanes && lanes % outputs == 0 && conv.ci <= 2 * conv.co &&
           conv.w.kernel <= widestDepthwiseKernel;
}

} // namespace

bool hasPadding(const Operator& op) {
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    return conv != nullptr && (conv->h.padded() > conv->h.size || conv->w.padded() > conv->w.size);
}

Product productOf(const Operator& op, Algorithm algorithm) {
    if (const auto* matmul = std::get_if<Matmul>(&op.shape)) {
        return {.batches = matmul->batch, .rows = matmul->m, .columns = matmul->n, .depth = matmul->k};
    }
    if (const auto* dense = std::get_if<Dense>(&op.shape)) {
        return {.rows = dense->m, .columns = dense->n, .depth = dense->k};
    }
    return convProduct(std::get<Conv2d>(op.shape), algorithm, hasPadding(op));
}

std::vector<Algorithm> algorithmsFor(const Operator& op, const ScheduleOptions& options) {
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    if (conv != nullptr && conv->groups > 1 && conv->groups == conv->ci && conv->groups == conv->co &&
        conv->w.kernel <= widestDepthwiseKernel) {
        return {Algorithm::Depthwise};
    }
    std::vector<Algorithm> algorithms = {Algorithm::Direct};
    const Product product = productOf(op, Algorithm::Direct);
    const int lanes = options.target.lanes();
    if (conv != nullptr && hasSmallGroups(*conv, lanes)) {
        algorithms.push_back(Algorithm::Depthwise);
    }
    // With one or two rows the weights' way from memory is the limit, and dot products read several streams at once.
    const bool narrow = product.columns < 2 * lanes || (product.rows <= 2 && !std::holds_alternative<Matmul>(op.shape));
    if (product.linear && product.groups == 1 && narrow && product.depth >= lanes) {
        algorithms.push_back(Algorithm::Dot);
    }
    if (options.winograd && conv != nullptr && conv->groups == 1 && suitsWinograd(conv->h) && suitsWinograd(conv->w)) {
        algorithms.push_back(Algorithm::Winograd2);
        algorithms.push_back(Algorithm::Winograd4);
    }
    return algorithms;
}

} // namespace tw
