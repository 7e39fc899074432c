#pragma once

#include "engine/compiler/program/program.h"

#include <filesystem>
#include <map>

// A user's sample inputs: an .npz file with an array for each input, of the shape [samples, the input's shape].
// All here throws InputError.
namespace tw {

inline constexpr std::int64_t leastSamples = 8;

struct SampleFile {
    std::filesystem::path path;
    std::map<std::string, Tensor> arrays;
};

SampleFile readSampleFile(const std::filesystem::path& file);

/// The options, with the samples' sizes for the dimensions that they leave open.
ModelOptions sizedBySamples(ModelOptions options, const std::vector<ModelInput>& inputs,
                            const std::filesystem::path& samples);

/// The bytes of each of a model's inputs.
using Sample = std::vector<std::string>;

struct SampleSet {
    /// The open sizes that they have.
    graph::Integers sizes;
    std::vector<Sample> all;
};

/// In the inputs' types.
SampleSet samplesFor(const SampleFile& file, const network::Program& program);

/// The values in another type. `holder` starts the message for a number that an integer type lacks, and `tensor`, such
/// as "the input 'x'", names what has that type.
Tensor convertedExactly(const Tensor& given, ElementType type, const std::string& holder, const std::string& tensor);

} // namespace tw
