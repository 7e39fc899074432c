#pragma once

#include <cstdint>

namespace tw {

struct KernelFamily;

/// Which of two nested loops is the outer one.
enum class Order { Columns, Rows };

/// What is fetched of the right operand before it is needed.
enum class Prefetch { None, Ahead, Next };

/// The dimension that is shared out among jobs. A grid divides both rows and columns.
enum class Split { Rows, Columns, Batch, Grid };

/// A config of a built-in operator, typed. docs/reference/operators.md explains each knob.
struct Schedule {
    /// The knob "algorithm".
    const KernelFamily* family = nullptr;
    std::int64_t tileRows = 1;
    std::int64_t tileVectors = 1;
    std::int64_t unroll = 1;
    std::int64_t blockRows = 1;
    std::int64_t blockColumns = 1;
    std::int64_t blockDepth = 1;
    Order blockOrder = Order::Columns;
    Order tileOrder = Order::Columns;
    bool packA = false;
    bool packB = false;
    Prefetch prefetch = Prefetch::None;
    bool prefetchOutput = false;
    std::int64_t jobs = 1;
    Split split = Split::Rows;
};

} // namespace tw
