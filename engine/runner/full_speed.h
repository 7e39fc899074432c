#pragma once

#include "engine/trial/target.h"

#include <cstddef>

// Loops that nothing but the hardware holds back, for measuring its limits.
namespace tw {

/// Makes enough independent multiply-adds in each step to hide their latency. Returns the FLOP done.
/// The CPU must have the instruction set.
double multiplyAndAdd(Isa isa, int steps);

/// Reads one byte of each cache line.
void fetchEveryLine(const char* bytes, std::size_t size);

} // namespace tw
