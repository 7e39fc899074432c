#pragma once

#include "engine/trial/space.h"
#include "engine/trial/target.h"

// The one library that the code of a built-in operator may call. It goes by the name that a system's loader finds it
// by.
namespace tw {

/// The value of the knob "algorithm".
inline constexpr const char* blasAlgorithm = "blas";
/// macOS's own.
inline constexpr const char* accelerateName = "Accelerate";

bool callsBlas(const Config& config);

/// Whether it is a file's name without a folder, and safe to write into a linker's script or a CMake package.
bool isBlasName(std::string_view name);
inline constexpr const char* blasNameAdvice =
    R"(give a file name without a folder, such as "libopenblas.so.0" or "libopenblas.dll", that the system's loader can find.)";

/// Accelerate on macOS; elsewhere the named one, which may be none.
inline std::string blasOn(Os os, const std::string& named) {
    return os == Os::MacOs ? accelerateName : named;
}

} // namespace tw
