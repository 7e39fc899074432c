#pragma once

#include "engine/base/platform/host.h"
#include "engine/trial/target.h"

namespace tw {

/// All that a machine can run: its target, and the products of bytes among its CPU's features. They are no part of its
/// own target, since only integer kernels gain from them.
Target withByteProducts(const Target& machine, const std::vector<std::string>& features = cpuFeatures());

} // namespace tw
