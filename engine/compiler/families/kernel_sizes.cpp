#include "engine/compiler/families/kernel_sizes.h"

#include "engine/compiler/families/product.h"

namespace tw {

std::vector<std::int64_t> ownSizesOf(const Operator& op) {
    const auto* attention = std::get_if<Attention>(&op.shape);
    if (op.onSlices) {
        const auto& conv = std::get<Conv2d>(op.shape);
        return {conv.ci, conv.co, conv.co};
    }
    if (attention == nullptr) {
        return hasOpenRows(op) ? std::vector{std::get<Dense>(op.shape).m} : std::vector<std::int64_t>();
    }
    const auto& [batch, heads, queries, keys, depth, valueDepth, scale, mask, zeroesNan] = *attention;
    std::vector<std::int64_t> sizes = {batch, heads, queries, keys};
    for (const auto& [rows, width] :
         {std::pair(queries, depth), {keys, depth}, {keys, valueDepth}, {queries, valueDepth}}) {
        sizes.insert(sizes.end(), {rows * heads * width, width, heads * width});
    }
    sizes.insert(sizes.end(), {keys * queries, 0, queries, 1});
    return sizes;
}

} // namespace tw
