#pragma once

#include "engine/compiler/llvm/kernels/job.h"

namespace tw {

/// The same address, counted in the micro-kernel's cells of weights.
Ptr cellsAt(const Vectors& vectors, const MicroKernel& micro, const Ptr& address);

/// Of the four bits that a lane keeps of a vector of W4 weights, in its 32-bit word.
std::int64_t nibbleShiftOf(std::int64_t lane, std::int64_t lanes);

/// What turns a vector of W8 or W4 weights, as they are loaded, into their values. The addend may be null.
struct WeightScale {
    Value factor = nullptr, addend = nullptr;
};

/// A MicroKernel's instructions.
class Multiplier {
public:
    Multiplier(const Vectors& vectors, const MicroKernel& micro)
        : vectors_(vectors), words_(vectors.of(ElementType::I32)), micro_(micro) {}

    Value left(const Ptr& word) const { return (micro_.sumsWords() ? words_ : vectors_).broadcast(word); }
    /// Only float32 weights come in less than whole vectors.
    Value right(const Ptr& cells, std::int64_t count, const WeightScale& scale = {}) const;
    Value multiplyAdd(Value left, Value right, Value sum) const;

    /// Of one vector of columns and one block, from PackedLayout::blockScales.
    WeightScale scaleAt(const Ptr& packed, bool hasZeros) const;

    /// With i8mm, the sums of two rows become two squares of both rows and two columns. Doing it again undoes it.
    void swapSquares(std::int64_t rows, Values& sums) const;
    /// Two steps, on sums that are such squares. A last, odd row has none.
    void addSquares(const std::vector<Ptr>& left, const std::function<Value(std::int64_t step, std::int64_t)>& right,
                    Values& sums) const;

private:
    Value nibbles(const Ptr& cells) const;
    Value pairProducts(Value left, Value right) const;

    const Vectors& vectors_;
    const Vectors words_;
    const MicroKernel micro_;
};

} // namespace tw
