#pragma once

#include "engine/compiler/program/program.h"

#include <filesystem>
#include <optional>

namespace tw {

struct TensorFile {
    std::filesystem::path path;
    Tensor tensor;
};

/// For each of the model's tensors, what its file holds, if one is given. A file is NAME=FILE, or else for the first
/// tensor that has none. `role` is "input" or "output". Throws InputError.
std::vector<std::optional<TensorFile>> readTensorFiles(const std::vector<std::string>& files,
                                                       const std::vector<network::ModelTensor>& tensors,
                                                       const std::string& role);

/// Adds the open sizes that the file's shape tells.
void addSizesIn(const TensorFile& file, const network::ModelTensor& tensor, std::map<std::string, std::int64_t>& sizes);

/// The file's values in the tensor's type. Throws InputError for another shape, or a number that an integer type lacks.
Tensor valuesFor(const TensorFile& file, const std::string& name, const TensorType& wanted, const std::string& role);

} // namespace tw
