#pragma once

#include "engine/compiler/families/plan.h"

namespace tw {

/// Floats between the rows of a group's packed weights, which lie as [tap][depth][column] for any target.
inline std::int64_t blasWeightStride(const Product& product) {
    return product.columns < floatsPerCacheLine ? product.columns : conflictFree(product.columns);
}

} // namespace tw
