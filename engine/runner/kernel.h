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
    explicit Kernel(const KernelModule& file);

    Pack* const pack;
    Run* const run;
    const std::size_t packedBytes;
    const std::size_t scratchBytes;
};

} // namespace tw
