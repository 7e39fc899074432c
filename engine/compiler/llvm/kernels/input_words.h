#pragma once

#include "engine/compiler/llvm/kernels/job.h"

namespace tw {

/// Copies X to the scratch as the words that the micro-kernel takes: floats as they are, and bytes as 16-bit pairs less
/// their zero, or in fours with the instruction's signedness.
class InputWords {
public:
    /// For that row of X, where each has its own zero.
    explicit InputWords(const Job& job, const Int& row = 0);

    /// So many elements. A last word is filled up with X's zero.
    void copy(const Ptr& from, const Ptr& to, std::int64_t elements) const;
    /// So many words of X's zero.
    void pad(const Ptr& to, std::int64_t words) const;
    /// What X's zero becomes, as an int32 in each lane.
    Value stagedZero() const;

private:
    Value wordsOf(Value bytes) const;

    const Job& job_;
    const MicroKernel& micro_;
    const ElementType type_;
    /// A vector's worth of terms.
    const Vectors terms_;
    /// An int32, unless X is float32.
    Value zero_ = nullptr;
};

} // namespace tw
