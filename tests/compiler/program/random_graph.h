#pragma once

#include <string>

namespace tw::test {

/// A graph in TextModel's form, of operators that constant folding has too, on odd shapes. It follows from the seed.
std::string randomGraph(unsigned seed);

} // namespace tw::test
