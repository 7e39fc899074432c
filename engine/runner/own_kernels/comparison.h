#pragma once

#include "engine/runner/notes.h"
#include "engine/trial/element_bytes.h"
#include "engine/trial/kernel_call.h"

namespace tw {

/// What one of an own kernel's buffers must come to hold.
struct RightResult {
    /// Empty if the buffer is not checked.
    std::string values;
    /// What an integer output holds before a call: unlike its right value in each element that the reference writes.
    /// Empty for floats, which are poisoned with NaN.
    std::string poison;
    /// For floats, once the reference has been asked: see raiseTermSizes. Zero where it showed nothing.
    std::string termSizes;
};

struct Judgement {
    /// The largest error, with the tolerance there.
    Deviation largest;
    /// Names the first bad element.
    std::optional<Refusal> refusal;
    /// Knowing the term sizes could clear every bad element.
    bool mayBeRounding = false;
};

/// Both lists are by argument.
Judgement compareResults(const KernelCall& call, const std::vector<RightResult>& rights,
                         const std::vector<std::string_view>& found);

/// Throws Refusal, which names the first element that differs.
void requireUnchanged(const Argument& argument, std::string_view original, std::span<const std::byte> found);

} // namespace tw
