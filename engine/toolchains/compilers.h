#pragma once

#include "engine/toolchains/tool_settings.h"

#include <string>

// Finding a C and C++ compiler. Each candidate is started once, to see that it works and to ask for its version.
namespace tw {

/// The settings' own, else CC, else clang, gcc or MSVC. Throws WorkError that says what to install.
Compiler findCompiler(const ToolSettings& settings, const Target& target);

/// Android's clang, from the settings, ANDROID_NDK_HOME or TVM_NDK_CC. Throws WorkError that says what to set.
Compiler findNdkCompiler(const ToolSettings& settings, const Target& target);

/// What to install on this system to have a compiler.
std::string compilerAdvice(Os system);

} // namespace tw
