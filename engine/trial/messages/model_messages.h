#pragma once

#include "engine/trial/precision_choice.h"
#include "engine/trial/space.h"
#include "engine/trial/target.h"
#include "engine/trial/trial.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The requests about a whole model: one of a builder's, and one of a runner's.
namespace tw {

struct ModelKernel {
    std::string spec;
    Config config;
    /// The model's, or a narrower one that the config was tuned for.
    Target target;
    /// The library, if the config calls BLAS.
    std::string blas;
};

struct BuildModel {
    std::filesystem::path model;
    /// As --dim and --shape take them.
    std::vector<std::string> dims, shapes;
    Target target;
    int threads = 1;
    /// One for each of the model's tasks.
    std::vector<ModelKernel> kernels;

    std::string name;
    /// Whether the library also exports each step, as stepFunctionName, with the parameters of NAME_run.
    bool exportsSteps = false;
    std::filesystem::path weights, sharedLibrary;
    /// Empty for none.
    std::filesystem::path staticLibrary, importLibrary;
    /// For files that the builder leaves behind.
    std::filesystem::path workFolder;
    PrecisionChoice precisions;
};

inline std::string stepFunctionName(const std::string& name, std::size_t step) {
    return name + "_step_" + std::to_string(step);
}

/// What NAME_run and NAME_run_sized return.
enum ModelStatus { ModelRan, IndexOutOfRange, SizeOutOfRange };

struct BuiltModel {
    std::int64_t weightBytes = 0, scratchBytes = 0;
};

/// One way through a build.
struct ModelPass {
    std::filesystem::path library, weights;
    /// Each is also timed in its place.
    std::vector<std::int64_t> steps;
    /// Whether a pass is a call of NAME_run, or of these steps alone, as one mix of a build with several precisions is.
    bool isWhole = true;
};

inline constexpr const char* peerName = "ONNX Runtime";

struct PeerTensor {
    std::string name;
    /// As ONNX numbers the element types.
    int onnxType = 0;
    std::vector<std::int64_t> shape;
};

/// The model as ONNX Runtime takes it.
struct PeerModel {
    /// Empty to learn only whether the runner has ONNX Runtime.
    std::filesystem::path file;
    /// Those that lie outside it, each with the name that it has for them.
    std::vector<std::pair<std::string, std::filesystem::path>> weightFiles;
    std::vector<PeerTensor> inputs, outputs;
    /// Otherwise it runs each node as the file has it, which makes it a reference.
    bool optimises = true;
    /// As findOnnxRuntime takes it. The bench adds it.
    std::string setting;
};

/// With its weights. Gives the new model's path. Throws WorkError.
std::filesystem::path copyModelInto(const std::filesystem::path& folder, const PeerModel& model);

/// Runs several passes of one model on the same inputs, then times them in turn.
struct TimeModels {
    using Reply = struct TimedModels;
    std::vector<ModelPass> passes;
    std::string name;
    int threads = 1;
    /// The bytes of each.
    std::vector<std::string> inputs;
    std::vector<std::int64_t> outputBytes;
    double seconds = 0;
    /// For NAME_run_sized. Without any, the model has NAME_run.
    std::vector<std::int64_t> sizes;
    /// Without any, and without seconds, nothing is timed.
    int leastRounds = 0;
    bool givesOutputs = true;
    /// Leaves them loaded for the next request, so their files must not change.
    bool keepsBuilds = false;
    /// It takes turns with the passes. It gives outputs only if it does not optimise.
    std::optional<PeerModel> peer;
};

/// Reading the clock at each step does not show in a pass that is longer.
inline constexpr double longPassSeconds = 0.003;
/// Nor does winning the caches back from the other contenders.
inline constexpr double veryLongPassSeconds = 0.05;

struct ModelTimes {
    std::vector<std::string> outputs;
    /// Of one pass, in each round.
    std::vector<double> seconds;
    /// By step and then by round.
    std::vector<std::vector<double>> stepSeconds;
};

/// All of it is empty if the comparison is turned off.
struct PeerTimes {
    /// Where the runner found it. The version is empty unless it could be loaded.
    std::string library, version;
    /// Why it has no results, with the remedy.
    std::string problem;
    ModelTimes times;
};

struct TimedModels {
    Outcome outcome;
    std::vector<ModelTimes> passes;
    /// About conditions that make the times less trustworthy.
    std::vector<std::string> warnings;
    /// Nothing is timed unless it is ModelRan.
    int status = ModelRan;
    PeerTimes peer;
};

} // namespace tw
