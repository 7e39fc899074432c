#pragma once

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/shared_library.h"
#include "engine/trial/blas.h"

namespace tw::test {

/// Accelerate on a Mac, and elsewhere OpenBLAS. Empty if that is not installed.
inline std::string installedBlas() {
    const std::string name = hostTarget().os == Os::Windows ? "libopenblas.dll" : "libopenblas.so.0";
    try {
        const SharedLibrary library(SharedLibrary::OfSystem{name});
        return blasOn(hostTarget().os, name);
    } catch (const WorkError&) {
        return blasOn(hostTarget().os, "");
    }
}

} // namespace tw::test
