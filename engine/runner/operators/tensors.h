#pragma once

#include "engine/runner/buffer.h"
#include "engine/runner/reference.h"

#include <vector>

namespace tw {

/// A task's tensors, as kernels are given them, and what must become of them. The checks throw Refusal.
class Tensors {
public:
    Tensors(const Operator& op, Expectation expectation);

    /// Roughly what one holds.
    static std::size_t bytesFor(const Operator& op);

    /// Sets the inputs, negated if `mirrored` and the task has such an expectation, and poisons the output.
    void reset(bool mirrored);

    void checkConstants() const;
    void checkInputs() const;
    Deviation checkOutput() const;

    std::vector<Buffer> inputs;
    std::vector<Buffer> constants;
    Buffer output;

private:
    Operator op_;
    Expectation expectation_;
    Operands operands_;
    bool mirrored_ = false;
};

} // namespace tw
