#pragma once

#include "engine/compiler/graph/tensor.h"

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
struct StoredTensor {
    std::string name;
    ElementType type = ElementType::Unknown;
    Shape shape;
    /// Nothing for a tensor that is sparse, stripped of its values, or of a type that is not computed with.
    std::variant<std::monostate, Tensor, FilePlace> data;
};

/// Whether a location is a relative path that stays inside its folder, on every operating system.
bool staysInFolder(std::string_view location);

/// Why the tensor cannot be loaded, as a sentence that names it and its file. It reads no values.
std::optional<std::string> problemWith(const StoredTensor& tensor, const std::filesystem::path& model);

/// Throws InputError.
Tensor load(const StoredTensor& tensor, const std::filesystem::path& model);

/// Appends the elements that the little-endian bytes hold.
void appendBytes(Tensor& tensor, std::string_view bytes);

/// Appends the element that has these bits.
void appendBits(Tensor& tensor, std::uint64_t bits);

} // namespace tw::graph
