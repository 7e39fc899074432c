#pragma once

#include "engine/workloads/model/model_choice.h"
#include "tests/compiler/graph/text_model.h"

#include <map>
#include <string>
#include <vector>

namespace tw::test {

using Floats = std::vector<float>;
using NamedTensors = std::map<std::string, Tensor>;

/// Compiles the model in this process and runs it, with every buffer poisoned and against a guard page.
/// Throws what compiling throws, or Refusal for a write outside a buffer.
/// `stepsIsa` gives the steps between the kernels its vectors, whether this machine has them or not.
std::vector<Floats> runCompiled(const ModelChoice& choice, const NamedTensors& inputs,
                                std::optional<Isa> stepsIsa = {});
std::vector<Floats> runCompiled(const TextModel& model);

/// The outputs as the graph's constant folding computes them, in double precision and without any generated code.
std::vector<Floats> runFolded(const std::filesystem::path& model, const NamedTensors& inputs);
std::vector<Floats> runFolded(const TextModel& model);

/// Empty if no element differs by more than that fraction of the largest expected one; otherwise the first that does.
QString differenceBetween(const std::vector<Floats>& found, const std::vector<Floats>& expected, double tolerance);

} // namespace tw::test

#define VERIFY_CLOSE(found, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const QString difference = tw::test::differenceBetween(found, expected, tolerance);                            \
        QVERIFY2(difference.isEmpty(), qPrintable(difference));                                                        \
    } while (false)
