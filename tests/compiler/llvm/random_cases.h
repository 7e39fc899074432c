#pragma once

#include "engine/compiler/families/schedule_space.h"

namespace tw::test {

struct KernelCase {
    Operator op;
    Config config;
    int threads = 1;
};

/// A small operator with awkward sizes (1, primes, less than a vector, pads wider than the kernel) and any valid
/// config.
KernelCase randomCase(std::uint64_t seed, const Target& target, Precision precision = Precision::F32);

/// The same with a config that calls BLAS.
KernelCase randomBlasCase(std::uint64_t seed, const Target& target, Precision precision);

} // namespace tw::test
