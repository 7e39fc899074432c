#pragma once

#include "engine/base/platform/shared_library.h"
#include "engine/trial/messages/run_messages.h"

#include <cstddef>

struct tw_threads;

namespace tw {

/// A loaded module's functions and needs.
class Kernel {
    SharedLibrary library_;

public:
    using Pack = void(const void* const* constants, void* packed);
    using Run = void(const void* const* inputs, void* const* outputs, const void* packed, void* scratch,
                     const tw_threads* threads);

    /// Throws WorkError if the module cannot be loaded or lacks a function.
    explicit Kernel(const KernelModule& file)
        : library_(file.file), pack(library_.function<Pack>(file.symbol + "_pack")),
          run(library_.function<Run>(file.symbol + "_run")),
          packedBytes(library_.function<std::size_t()>(file.symbol + "_packed_bytes")()),
          scratchBytes(library_.function<std::size_t()>(file.symbol + "_scratch_bytes")()) {}

    Pack* const pack;
    Run* const run;
    const std::size_t packedBytes;
    const std::size_t scratchBytes;
};

} // namespace tw
