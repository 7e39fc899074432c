#pragma once

#include "engine/trial/operator.h"
#include "engine/trial/target.h"

namespace tw {

/// One step of a register tile along the depth: a 32-bit word of each row, times a cell of weights for each column.
struct MicroKernel {
    /// None of them saturates. `vpmaddubsw` does, so it is never used.
    enum Instruction {
        /// Fused multiply-add, with the weights widened to float32 as they are loaded.
        Floats,
        /// `pmaddwd`, or a widening multiply, on two 16-bit terms. X's zero is subtracted beforehand.
        Pairs,
        /// `vpdpbusd` on four bytes, those of X unsigned.
        UnsignedBytes,
        /// `sdot` on four signed bytes, and with i8mm `smmla` on two rows and two steps at once.
        SignedBytes,
    };

    Instruction instruction = Floats;
    /// How the weights lie in memory.
    Precision weights = Precision::F32;

    std::int64_t termsPerStep() const { return instruction == Floats ? 1 : instruction == Pairs ? 2 : 4; }
    std::int64_t cellBits() const;
    std::int64_t cellsPerLine() const { return 512 / cellBits(); }
    /// The room of so many cells.
    std::int64_t floatsOf(std::int64_t cells) const { return (cells * cellBits() + 31) / 32; }
    /// Whether a weight is scaled as it is loaded.
    bool sumsWords() const { return termsPerStep() > 1; }
    bool scalesWeights() const { return weights == Precision::W8 || weights == Precision::W4; }
    bool operator==(const MicroKernel&) const = default;
};

/// The one that keeps the operator's weights narrow.
MicroKernel narrowMicroKernel(const Operator& op, const Isa& isa);

} // namespace tw
