#pragma once

#include "engine/workloads/source/call_rules.h"

#include <limits>

// Finds out which sizes, other than its own, a config may serve.
namespace tw {

struct Probed {
    /// Unproven: the reference or the baseline fails there too.
    enum { Right, Wrong, Unproven } verdict = Unproven;
    /// Such as "wrong_result".
    std::string failure;
};

/// Checks one config's module with the arguments of the kernel as it is given.
using Probe = std::function<Probed(const KernelFile& kernel)>;

/// The values that one scalar may have.
struct ScalarRange {
    static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

    /// Among the kernel's scalars.
    std::size_t position = 0;
    std::int64_t low = 1;
    std::int64_t high = unbounded;
};

struct Reach {
    /// For each of [sizes], and each other integer that sizes a buffer.
    std::vector<ScalarRange> ranges;
    /// Why it serves only its own size, if that is so.
    std::string confinement;
    /// The checks at other sizes that failed, such as "n=3 (crash)".
    std::vector<std::string> failures;
    int passed = 0;
};

/// `sizes` is the kernel at each size that was tuned, and `own` at the config's.
Reach reachOf(const std::vector<KernelFile>& sizes, const KernelFile& own, const Config& config, const Probe& probe);

} // namespace tw
