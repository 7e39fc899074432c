#pragma once

#include "engine/runner/own_kernels/arguments.h"

// Results that would let a wrong kernel pass, because the seeded inputs do not bring out what the kernel does.
namespace tw {

struct BlindSpot {
    enum class Kind {
        /// The seeded values make no difference to it.
        Fixed,
        /// It equals the starting values of `source`, which may be the buffer itself.
        Copy,
    };

    std::size_t buffer = 0;
    Kind kind = Kind::Fixed;
    std::size_t source = 0;
};

/// One call of the reference.
struct Observation {
    Contents before;
    Contents after;
};

/// Those that the first call suggests, among the buffers whose right results come from the reference.
std::vector<BlindSpot> possibleBlindSpots(const KernelCall& call, const Observation& first);

/// Whether a call with other seeded values, from the same ranges, gives no more to check.
bool persists(const KernelCall& call, const BlindSpot& spot, const Observation& first, const Observation& other);

/// Whether the other call did something else with the buffer.
bool isRevealedBy(const KernelCall& call, const BlindSpot& spot, const Observation& first, const Observation& other);

/// Values of either sign and of every size from a thousandth to a hundred thousand, as far as the type has them.
std::string farRangingValues(const Argument& argument);

/// Says what is wrong, and which inputs to give.
std::string complaintAbout(const KernelCall& call, const BlindSpot& spot, const Observation& first);

} // namespace tw
