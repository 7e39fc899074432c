#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Where ONNX Runtime is on this machine. Nothing here loads it, or starts a Python.
namespace tw {

inline constexpr const char* onnxRuntimeVariable = "TUNEWRIGHT_ONNXRUNTIME";
/// In place of a path, it turns the comparison off.
inline constexpr const char* noOnnxRuntime = "off";

/// An absolute path. The variable comes first, then the setting, and then the user's Pythons and Homebrew. Those two
/// name the library, its folder or a Python environment. The system's own search is never used: Windows' copy is old,
/// and MSYS2's has no vector code. Nothing if it is turned off. Throws WorkError, which says how to get it.
std::optional<std::filesystem::path> findOnnxRuntime(const std::string& setting);

} // namespace tw
