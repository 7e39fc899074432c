#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

/// Writes `compiler` under [toolchain], or removes it for an empty command. The rest of the file stays as it is, and a
/// file that is missing is made. Throws InputError, and then changes nothing.
void storeCompiler(const std::filesystem::path& settingsFile, const std::vector<std::string>& command);

/// The same for `blas_library` and `onnxruntime`.
void storeBlasLibrary(const std::filesystem::path& settingsFile, const std::string& name);
void storeOnnxRuntime(const std::filesystem::path& settingsFile, const std::string& setting);

} // namespace tw
