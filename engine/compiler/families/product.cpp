#include "engine/compiler/families/product.h"

namespace tw {

bool hasConstantWeights(const Operator& op) {
    return std::holds_alternative<Dense>(op.shape) || std::holds_alternative<Conv2d>(op.shape);
}

bool hasPadding(const Operator& op) {
    const auto* conv = std::get_if<Conv2d>(&op.shape);
    return conv != nullptr && (conv->h.padded() > conv->h.size || conv->w.padded() > conv->w.size);
}

bool hasOpenRows(const Operator& op) {
    const auto* dense = std::get_if<Dense>(&op.shape);
    return dense != nullptr && dense->open;
}

Product plainProductOf(const Operator& op) {
    if (const auto* matmul = std::get_if<Matmul>(&op.shape)) {
        return {.batches = matmul->batch, .rows = matmul->m, .columns = matmul->n, .depth = matmul->k};
    }
    if (const auto* dense = std::get_if<Dense>(&op.shape)) {
        return {.rows = dense->m, .columns = dense->n, .depth = dense->k};
    }
    if (const auto* attention = std::get_if<Attention>(&op.shape)) {
        return {.batches = attention->batch * attention->heads,
                .rows = attention->keys,
                .columns = attention->queries,
                .depth = attention->depth,
                .linear = false,
                .batchName = "head",
                .rowName = "key",
                .columnName = "query"};
    }
    const auto& conv = std::get<Conv2d>(op.shape);
    const std::int64_t taps = conv.h.kernel * conv.w.kernel;
    const bool pointwise = taps == 1 && conv.h.stride == 1 && conv.w.stride == 1 && !hasPadding(op);
    return {.batches = pointwise ? 1 : conv.n,
            .groups = conv.groups,
            .rows = (pointwise ? conv.n : 1) * conv.h.outputs() * conv.w.outputs(),
            .columns = conv.co / conv.groups,
            .depth = conv.ci / conv.groups,
            .taps = taps,
            .linear = pointwise,
            .batchName = conv.groups > 1 ? "image_and_group" : "image",
            .rowName = "pixel",
            .columnName = "channel"};
}

} // namespace tw
