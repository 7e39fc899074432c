#pragma once

#include "engine/measure/buffer.h"
#include "engine/measure/comparison.h"

#include <functional>
#include <vector>

namespace tw {

/// An own kernel's arguments in guarded memory, and what must become of them. The checks throw Refusal.
class Arguments {
public:
    /// Throws InputError for a bad .npy file.
    explicit Arguments(const KernelCall& call);

    void* const* addresses() const { return addresses_.data(); }
    std::int64_t bytes() const;
    bool hasInout() const;

    /// Gives the right results as bytes for expect(): those of files, and for the rest what `callReference` makes.
    std::string findResults(const std::function<void()>& callReference);
    void expect(std::string_view results);

    /// Poisons outputs and scratch, and restores inout buffers.
    void reset();
    void restoreInout();
    void flushAllButFirst() const;

    Deviation check() const;
    std::optional<Refusal> strayAccess(std::uintptr_t address) const;

private:
    struct Slot {
        const Argument& argument;
        Buffer buffer;
        /// Of scalars, inputs and inout buffers.
        std::string initial;
        RightResult right;

        bool needsReference() const { return argument.isChecked() && !argument.expected; }
        bool isIntegerOutput() const { return argument.role == Role::Output && !isFloat(argument.type); }
    };

    void takeResultsOf(const std::function<void()>& callReference);
    void checkSurroundings() const;

    const KernelCall& call_;
    std::vector<Slot> slots_;
    std::vector<void*> addresses_;
};

} // namespace tw
