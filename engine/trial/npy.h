#pragma once

#include "engine/trial/element.h"

#include <filesystem>
#include <span>

// NumPy's .npy files, versions 1 to 3, of floats, integers and booleans (which read as u8).
namespace tw {

struct NpyHeader {
    ElementType type = ElementType::F32;
    /// Empty for a single value.
    std::vector<std::int64_t> shape;

    std::size_t elements() const;
};

struct NpyArray : NpyHeader {
    /// Row-major and little-endian, whatever the file's order.
    std::string bytes;

    /// Converted from whatever type it has.
    std::vector<float> floats() const;
};

/// These throw InputError, naming the file, if it is missing, cut short, of another format or of another type.
NpyHeader readNpyHeader(const std::filesystem::path& file);
NpyArray readNpy(const std::filesystem::path& file);

/// The contents of a .npy file.
std::string npyBytes(const NpyHeader& header, std::span<const std::byte> values);

} // namespace tw
