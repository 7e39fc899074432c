#pragma once

#include "engine/toolchains/tool_settings.h"

#include <string>

// Finding a C and C++ compiler. Each candidate is started once, to see that it works and to ask for its version.
namespace tw {

/// The settings' own, else CC, else clang, gcc or MSVC. Throws WorkError that says what to install.
Compiler findCompiler(const ToolSettings& settings, const Target& target);

/// The one that a kernel file names: a program, or words such as "zig cc". Throws WorkError.
Compiler findCompilerNamed(const std::string& name, const ToolSettings& settings, const Target& target);

/// Each that is installed, once, under the name by which a kernel file or a settings file can ask for it.
std::vector<std::pair<std::string, Compiler>> installedCompilers(const ToolSettings& settings, const Target& target);

/// Android's clang, from the settings, ANDROID_NDK_HOME or TVM_NDK_CC. Throws WorkError that says what to set.
Compiler findNdkCompiler(const ToolSettings& settings, const Target& target);

/// What to install on this system to have a compiler.
std::string compilerAdvice(Os system);

} // namespace tw
