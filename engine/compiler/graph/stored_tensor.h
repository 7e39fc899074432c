#pragma once

#include "engine/compiler/graph/shape.h"

#include <filesystem>
#include <string_view>
#include <variant>

namespace tw::graph {

/// Where a tensor's little-endian bytes start.
struct FilePlace {
    /// Relative to the model's folder; empty for the model's own file.
    std::string location;
    std::int64_t offset = 0;
    /// Zero if the model does not say.
    std::int64_t length = 0;
};

/// A constant as the model holds it. Large ones stay on disk until they are needed.
struct StoredTensor : TensorType {
    std::string name;
    /// Its bytes, or their place. Nothing if it is sparse, stripped of its values, or of a type never computed with.
    std::variant<std::monostate, std::string, FilePlace> data;

    /// Whether an I8 or a U8 has only four bits in the file, the lower ones of a byte first, as an I4 or a U4 always
    /// has.
    bool inNibbles = false;

    bool isReadable() const { return bytesOf(type) != 0 || inNibbles; }
    std::int64_t bytes() const {
        return inNibbles ? (elementsOf(shape) + 1) / 2 : elementsOf(shape) * static_cast<std::int64_t>(bytesOf(type));
    }
};

/// Whether a location is a relative path that stays inside its folder, on every operating system.
bool staysInFolder(std::string_view location);

/// Why the tensor cannot be loaded, as a sentence that names it and its file. It reads no values.
std::optional<std::string> problemWith(const StoredTensor& tensor, const std::filesystem::path& model);

/// Throws InputError.
Tensor load(const StoredTensor& tensor, const std::filesystem::path& model);

} // namespace tw::graph
