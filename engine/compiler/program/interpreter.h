#pragma once

#include "engine/compiler/program/program.h"
#include "engine/compiler/program/scalars.h"

namespace tw::network {

struct Contents {
    Tensor tensor;
    /// The elements that depend on the open sizes, by their index.
    std::map<std::int64_t, Size> open;

    /// All elements. Throws NotKnown if one is no whole number.
    Shape sizes() const;
};

/// Runs a program of fixed shapes that has no inputs and calls no kernel, one element at a time.
class Interpreter {
public:
    /// Throws the InputError of a constant.
    Interpreter(const Program& program, Constants& constants);

    /// False if a check failed. Throws NotKnown for what cannot be done with an open size.
    bool run();

    /// Of a row-major view without gaps.
    Contents contentsOf(const View& view) const;

private:
    struct Memory {
        std::string own;
        /// Its own bytes, or a constant's.
        std::string_view bytes;
        std::map<std::int64_t, Size> open;
    };
    class NestRun;

    const Program& program_;
    std::vector<Memory> memories_;
};

} // namespace tw::network
