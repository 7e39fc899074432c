#pragma once

#include "engine/compiler/families/schedule.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/trial/operator.h"

#include <cstdint>
#include <vector>

namespace tw {

/// An operator as an algorithm sees it: for each batch and group, [rows, taps x depth] times [taps x depth, columns].
///
///                 batches         rows                  columns          depth            taps
///     matmul      batch           m                     n                k                1
///     conv2d      images          output pixels         co / groups      ci / groups      kh x kw
///     depthwise   output lines    pixels of a line      co               ci / groups      kh x kw
///     Winograd    1               tiles of all images   co               ci               points of a patch
///
/// Winograd's taps are not summed: each is a product of its own.
struct Product {
    std::int64_t batches = 1, groups = 1, rows = 0, columns = 0, depth = 0, taps = 1;

    /// Whether row r of the left operand simply starts r strides into the input. Not so under a window.
    bool linear = true;

    std::int64_t inputStride() const { return groups * depth; }
};

Product productOf(const Operator& op, Algorithm algorithm);

/// Those that can compute the operator and have a chance of being the fastest.
std::vector<Algorithm> algorithmsFor(const Operator& op, const ScheduleOptions& options);

bool hasPadding(const Operator& op);

} // namespace tw
