#pragma once

#include "engine/task/kernel_call.h"

#include <span>

namespace tw {

/// What one of an own kernel's buffers must come to hold.
struct RightResult {
    std::string values;
    /// What an integer output holds before a call: unlike its right value in each element that the reference writes.
    /// Empty for floats, which are poisoned with NaN.
    std::string poison;
};

struct Deviation {
    double error = 0;
    double tolerance = 0;
};

/// Gives the largest error, with the tolerance there. Throws Refusal, which names the first bad element.
Deviation compareResult(const KernelCall& call, const Argument& argument, const RightResult& right,
                        std::span<const std::byte> found);

/// Throws Refusal, which names the first element that differs.
void requireUnchanged(const Argument& argument, std::string_view original, std::span<const std::byte> found);

inline std::string_view viewOf(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace tw
