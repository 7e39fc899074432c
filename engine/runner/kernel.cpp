#include "engine/runner/kernel.h"

namespace tw {

Kernel::Kernel(const KernelModule& file)
    : library_(file.file), pack(library_.function<Pack>(file.symbol + "_pack")),
      run(library_.function<Run>(file.symbol + "_run")),
      packedBytes(library_.function<std::size_t()>(file.symbol + "_packed_bytes")()),
      scratchBytes(library_.function<std::size_t()>(file.symbol + "_scratch_bytes")()) {}

} // namespace tw
