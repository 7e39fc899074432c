#pragma once

#include "engine/base/platform/shared_library.h"
#include "engine/base/platform/work_folder.h"
#include "engine/runner/buffer.h"
#include "engine/workloads/model/tuned_model.h"
#include "tests/compiler/graph/text_model.h"

#include <map>
#include <string>
#include <vector>

namespace tw::test {

using Floats = std::vector<float>;
using NamedTensors = std::map<std::string, Tensor>;

/// A model that is compiled in this process, and run with every buffer poisoned and against a guard page.
class CompiledModel {
public:
    /// Throws what compiling throws. `stepsIsa` gives the steps between the kernels its vectors, whether this machine
    /// has them or not.
    explicit CompiledModel(TunedModel tuned, std::optional<Isa> stepsIsa = {});
    explicit CompiledModel(const ModelChoice& choice, std::optional<Isa> stepsIsa = {})
        : CompiledModel(readTunedModel(choice), stepsIsa) {}

    /// At the sizes that the inputs have. Throws Refusal for a write outside a buffer.
    std::vector<Tensor> run(const NamedTensors& inputs);

    const TunedModel model;
    BuiltModel built;
    /// Of the last run.
    int status = ModelRan;

private:
    WorkFolder folder_;
    std::optional<SharedLibrary> library_;
    Buffer weights_{"the weights"};
};

/// The model with a seeded config for each task.
TunedModel withRandomConfigs(const ModelChoice& choice, unsigned seed);

/// Float32 from -1 to 1.
Tensor noiseOf(const graph::Integers& shape, unsigned seed = 1);

/// The instruction sets whose vectors can be tried here.
std::vector<Isa> everyWidth();

std::vector<Floats> floatsOf(const std::vector<Tensor>& tensors);

std::vector<Floats> runCompiled(const ModelChoice& choice, const NamedTensors& inputs,
                                std::optional<Isa> stepsIsa = {});
std::vector<Floats> runCompiled(const TextModel& model);

/// The outputs as the graph's constant folding computes them, in double precision and without any generated code.
std::vector<Tensor> foldedOutputs(const std::filesystem::path& model, const NamedTensors& inputs,
                                  const ModelOptions& options = {});
std::vector<Floats> runFolded(const std::filesystem::path& model, const NamedTensors& inputs);
std::vector<Floats> runFolded(const TextModel& model);

/// Empty if no element differs by more than that fraction of the largest expected one; otherwise the first that does.
QString differenceBetween(const std::vector<Floats>& found, const std::vector<Floats>& expected, double tolerance);
/// Types and shapes must be the same too, and integers exactly so.
QString differenceBetweenTensors(const std::vector<Tensor>& found, const std::vector<Tensor>& expected,
                                 double tolerance);

} // namespace tw::test

#define VERIFY_CLOSE(found, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const QString difference = tw::test::differenceBetween(found, expected, tolerance);                            \
        QVERIFY2(difference.isEmpty(), qPrintable(difference));                                                        \
    } while (false)

#define VERIFY_TENSORS(found, expected, tolerance)                                                                     \
    do {                                                                                                               \
        const QString difference = tw::test::differenceBetweenTensors(found, expected, tolerance);                     \
        QVERIFY2(difference.isEmpty(), qPrintable(difference));                                                        \
    } while (false)
