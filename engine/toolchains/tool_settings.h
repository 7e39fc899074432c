#pragma once

#include "engine/trial/build_function.h"

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

/// What a settings file says of tools. It holds commands, so it is never stored in a study or read from one.
struct ToolSettings {
    /// [toolchain]: the compiler for own kernels, as a program and its first arguments. Empty to look for one.
    std::vector<std::string> compiler;
    /// [toolchain]: Android's NDK, as its folder or its clang, and the oldest API level to build for.
    std::filesystem::path ndk;
    int androidApi = 24;
    /// [toolchain]: the file name of a BLAS library, for systems other than macOS. Empty for none.
    std::string blasLibrary;
    /// [[build_function]]: each has a name, an output format and a command.
    std::vector<BuildFunction> functions;
    /// [worker]
    WorkerSetup worker;
    /// As findOnnxRuntime takes it.
    std::string onnxRuntime;
};

/// Reads those and ignores the rest. An empty path gives the defaults. Throws InputError with the line.
ToolSettings readToolSettings(const std::filesystem::path& settingsFile);

} // namespace tw
