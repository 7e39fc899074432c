#pragma once

#include "engine/trial/tensor.h"

#include <filesystem>
#include <span>

// NumPy's .npy files, versions 1 to 3, of floats, integers and booleans (which read as u8).
namespace tw {

/// These throw InputError, naming the file, if it is missing, cut short, of another format or of another type.
TensorType readNpyHeader(const std::filesystem::path& file);
Tensor readNpy(const std::filesystem::path& file);
/// The same for a file's contents. `subject` starts each message.
Tensor parseNpy(const std::string& bytes, const std::string& subject);

/// The contents of a .npy file.
std::string npyBytes(const TensorType& header, std::span<const std::byte> values);

} // namespace tw
