#pragma once

#include "engine/compiler/llvm/kernels/job.h"

namespace tw {

/// The outputs that a tile's sums become: `rows` rows of `columns` channels. Sums hold each row's vectors in turn.
class OutputTile {
public:
    /// `offset` is the first output's position in the whole tensor, and `channel` its channel.
    OutputTile(const Job& job, const Int& offset, const Int& channel, std::int64_t rows, std::int64_t columns);

    std::size_t size() const { return static_cast<std::size_t>(rows_ * vectorsPerRow_); }
    /// Zeros, or the bias in every row: sums that start from that need no addition at the end.
    Values start(bool withBias) const;
    /// Adds what an earlier depth block left in the output.
    Values addStored(Values sums) const;
    Values addBias(Values sums) const;
    /// Of exact sums, as int32 or as floats, from that row of X on: all that `store` needs.
    Values finishIntegers(Values sums, ElementType type, const Int& firstRow = 0) const;
    /// The activation and the residual.
    Values finish(const Values& sums) const;
    void store(const Values& sums) const;
    /// If the schedule says so.
    void prefetch() const;

private:
    struct Place {
        std::int64_t offset, column, count;
    };
    Place placeOf(std::size_t sum) const;
    Values biases() const;
    Values requantised(const Values& values) const;

    const Job& job_;
    Int offset_;
    Int channel_;
    std::int64_t rows_, columns_, vectorsPerRow_;
};

} // namespace tw
