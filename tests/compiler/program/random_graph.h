#pragma once

#include "engine/trial/tensor.h"

#include <string>

namespace tw::test {

/// A graph in TextModel's form, of operators that constant folding has too, on odd shapes. It follows from the seed.
std::string randomGraph(unsigned seed);

/// One whose input x is float[m,n,6], for any m and n, and which computes in several types. On whole numbers it is
/// exact.
std::string randomSizedGraph(unsigned seed);

/// Float32, from -9 to 9.
Tensor wholeNumbers(const std::vector<std::int64_t>& shape, unsigned seed);

} // namespace tw::test
