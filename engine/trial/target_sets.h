#pragma once

#include "engine/trial/target.h"

namespace tw {

/// The instruction sets of one library, for one architecture and system. It runs the last that the CPU has.
using TargetSets = std::vector<Target>;

/// Such as "sse2+avx2-linux".
std::string nameOf(const TargetSets& sets);

/// Reads "sse2+avx2-linux", or "sse2+avx2" with the given system, in any order. Throws InputError.
TargetSets parseTargetSets(std::string_view text, Os defaultOs);

} // namespace tw
