#pragma once

#include "engine/trial/task.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

// ONNX models as workloads. Every function here throws InputError for bad input.
namespace tw {

/// One size, or a range from which each call of the compiled model takes one.
struct SizeRange {
    SizeRange(std::int64_t size = 1) : low(size), high(size) {}
    SizeRange(std::int64_t low, std::int64_t high) : low(low), high(high), open(true) {}

    /// "128" or "1..256".
    std::string text() const;
    bool operator==(const SizeRange&) const = default;

    std::int64_t low, high;
    bool open = false;
};

/// Sizes for the input dimensions that a model leaves open.
struct ModelOptions {
    /// By the dimension's name in the model: --dim NAME=VALUE or NAME=LOW..HIGH.
    std::map<std::string, SizeRange> dims;
    /// By the input's name: --shape INPUT=1x3x224x224.
    std::map<std::string, std::vector<std::int64_t>> shapes;
    bool operator==(const ModelOptions&) const = default;
};

/// Reads the values of --dim ("NAME=VALUE" or "NAME=LOW..HIGH") and of --shape ("INPUT=1x3x224x224").
ModelOptions parseModelOptions(const std::vector<std::string>& dims, const std::vector<std::string>& shapes);

/// The texts that parseModelOptions reads back, for storing.
std::vector<std::string> dimTextsOf(const ModelOptions& options);
std::vector<std::string> shapeTextsOf(const ModelOptions& options);

/// One dimension of an input, as the file declares it.
struct InputDimension {
    /// Zero if the file leaves it open.
    std::int64_t size = 0;
    /// For an open dimension, its key in ModelOptions::dims. One that the file does not name is called INPUT:AXIS.
    std::string name;
    /// An open dimension that is taken to be 1 unless it is given.
    bool batch = false;
};

struct ModelInput {
    std::string name;
    /// Such as "float32".
    std::string type;
    /// False if the file does not even say how many dimensions there are; ModelOptions::shapes must then.
    bool hasRank = true;
    std::vector<InputDimension> dimensions;
};

/// The inputs that the model's caller supplies, without the weights that old exporters list among them.
std::vector<ModelInput> inputsOfModel(const std::filesystem::path& path);

/// The names of the dimensions that the user must still be asked for, each once. Batch sizes are not among them.
std::vector<std::string> missingDimensions(const std::vector<ModelInput>& inputs, const ModelOptions& options = {});

/// Such as "Nx3x224x224", or "batch x 3 x height x width".
std::string shapeTextOf(const ModelInput& input);

/// The model's distinct layers in the order of their first use, every other node with its reason, and what
/// keeps it from being exported. Weights are not read. The error's code is "missing_dimension" if the options leave a
/// dimension open.
TaskList tasksOfModel(const std::filesystem::path& path, const ModelOptions& options = {});

} // namespace tw
