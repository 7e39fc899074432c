#pragma once

#include "engine/runner/buffer.h"
#include "engine/runner/own_kernels/comparison.h"

#include <functional>
#include <vector>

namespace tw {

/// The bytes of each argument; empty for those that are beside the point.
using Contents = std::vector<std::string>;

/// What the arguments hold before a call. Throws InputError for a bad .npy file.
Contents drawnContents(const KernelCall& call, int draw);

RightResult resultInFile(const Argument& argument);

/// An own kernel's arguments in guarded memory. The checks throw Refusal.
class Arguments {
public:
    explicit Arguments(const KernelCall& call);

    void* const* addresses() const { return addresses_.data(); }
    std::int64_t bytes() const;
    bool hasInout() const;

    /// Sets what every call starts from.
    void start(Contents initial);
    Contents initial() const { return transformed(slots_, &Slot::initial); }
    /// Has reset() fill integer outputs with what their right values are not.
    void poisonWith(const std::vector<RightResult>& results);

    /// What `callReference` makes of the buffers that need a reference.
    std::vector<RightResult> resultsOf(const std::function<void()>& callReference);
    /// Meanwhile, the seeded inputs' addresses lead nowhere.
    void withoutSeededInputs(const std::function<void()>& call);

    bool hidesInputs() const;
    /// Poisons outputs and scratch, and restores inout buffers.
    void reset();
    void restoreInout();
    void flushAllButFirst() const;

    std::vector<std::string_view> found() const;
    Contents copyOfResults() const;
    void checkSurroundings() const;
    std::vector<const Buffer*> buffers() const;

private:
    struct Slot {
        const Argument& argument;
        Buffer buffer;
        /// Of scalars, inputs and inout buffers.
        std::string initial;
        std::string poison;
    };

    const KernelCall& call_;
    std::vector<Slot> slots_;
    std::vector<void*> addresses_;
};

} // namespace tw
