#pragma once

#include "engine/compiler/llvm/kernels/job.h"

namespace tw {

/// The outputs that a tile's sums become. Sums hold each row's vectors in turn.
class OutputTile {
public:
    /// Both are positions in the whole tensor, whose rows are those of all batches.
    OutputTile(const Job& job, const Tile& rows, const Tile& channels);
    /// For rows that lie anywhere. They are stored in this order.
    OutputTile(const Job& job, std::vector<Int> rows, const Tile& channels);

    std::size_t size() const { return static_cast<std::size_t>(rows_ * vectorsPerRow_); }
    /// Zeros, or the bias in every row: sums that start from that need no addition at the end.
    Values start(bool withBias) const;
    /// Adds what an earlier depth block left in the output.
    Values addStored(Values sums) const;
    Values addBias(Values sums) const;
    /// For exact sums, as int32 or as floats, from that row of X on: scales them, adds the bias, and finishes.
    void finishIntegers(Values sums, ElementType type, const Int& firstRow = 0) const;
    /// Applies the activation and the residual, quantises if need be, and stores.
    void finish(const Values& sums) const;
    /// Sums that are not whole yet.
    void store(const Values& sums) const;
    /// If the schedule says so.
    void prefetch() const;

private:
    std::int64_t columnOf(std::size_t sum) const;
    std::int64_t lanesOf(std::size_t sum) const { return columns_ - columnOf(sum); }
    /// Of each sum, in a tensor that is shaped like the output.
    std::vector<Ptr> placesIn(const Ptr& tensor, const Int& pitch) const;
    std::vector<Ptr> outputPlaces() const { return placesIn(job_.output, job_.outputPitch); }
    /// Empty without a residual.
    std::vector<Ptr> residualPlaces() const;
    Values biases() const;
    void nameEpilogue() const;

    const Job& job_;
    /// Every row, or only the first where the others follow it.
    std::vector<Int> listedRows_;
    Int channel_;
    std::int64_t rows_, columns_, vectorsPerRow_;
};

} // namespace tw
