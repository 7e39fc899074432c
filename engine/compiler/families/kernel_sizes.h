#pragma once

#include "engine/trial/operator.h"

// The sizes that some kernels take in each call.
namespace tw {

/// The numbers that a model gives an attention kernel in each call. A tensor's strides follow each other from its
/// entry on: of the sample, the head, and the query or key. The mask's are of the sample, the head, the key and the
/// query, and the last is 0 or 1. `keep` has the mask's.
enum AttentionSize {
    SampleCount,
    HeadCount,
    QueryCount,
    KeyCount,
    QueryStrides,
    KeyStrides = QueryStrides + 3,
    ValueStrides = KeyStrides + 3,
    OutputStrides = ValueStrides + 3,
    MaskStrides = OutputStrides + 3,
};

/// What a kernel that takes its sizes in each call is given for the operator's own: a dense's rows, the pitches of
/// X, Y and the residual, or the numbers above. Empty for any other kernel.
std::vector<std::int64_t> ownSizesOf(const Operator& op);

} // namespace tw
