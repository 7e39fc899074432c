#pragma once

#include "engine/study/study.h"
#include "engine/trial/npy.h"
#include "engine/tuning/tuning_run.h"
#include "engine/workloads/model/tuned_model.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/end_to_end/cli.h"

#include <zlib.h>

#include <random>

namespace tw::test {

/// As numpy.savez writes it.
inline void writeNpz(const std::filesystem::path& file, const std::map<std::string, Tensor>& arrays) {
    const auto number = [](std::uint64_t value, std::size_t bytes) {
        return std::string(reinterpret_cast<const char*>(&value), bytes);
    };
    std::string members, directory;
    for (const auto& [input, array] : arrays) {
        const std::string name = input + ".npy", bytes = npyBytes(array, std::as_bytes(std::span(array.bytes)));
        const std::string shared =
            concat(number(20, 2), number(0, 8),
                   number(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4),
                   number(bytes.size(), 4), number(bytes.size(), 4), number(name.size(), 4));
        directory +=
            concat("PK\1\2", number(20, 2), shared, number(0, 2), number(0, 8), number(members.size(), 4), name);
        members += concat("PK\3\4", shared, name, bytes);
    }
    writeFile(file,
              concat(members, directory, "PK\5\6", number(0, 4), number(arrays.size(), 2), number(arrays.size(), 2),
                     number(directory.size(), 4), number(members.size(), 4), number(0, 2)));
}

inline Tensor seededSamples(const graph::Integers& shape, unsigned seed = 1, ElementType type = ElementType::F32) {
    Tensor tensor{{type, shape}};
    std::mt19937 random(seed);
    while (tensor.size() < tensor.elements()) {
        tensor.appendReal(static_cast<double>(random() % 2001) / 1000 - 1);
    }
    return tensor;
}

/// The command line, beside "m.onnx", which has three layers and an open number of rows, and "s.npz".
class SampledModel : public Cli {
public:
    SampledModel() {
        const TextModel model("(float[1,rows,64] x, float[64,96] A, float[96,64] B, float[64,32] C) => (float[] y) {"
                              "a = MatMul(x, A) r = Relu(a) b = MatMul(r, B) y = MatMul(b, C) }");
        std::filesystem::copy_file(model.path(), folder / "m.onnx");
        writeNpz(folder / "s.npz", {{"x", samples}});
    }

    /// As if the user stopped it as soon as the study has so many mixes.
    RunSummary tuneUntil(std::size_t mixes, const std::string& study) const {
        RunControls controls;
        const RunListener listener{.progressed = [&](const Progress&) {
            controls.stop = latestMixResults(Study(folder / study)).search.mixes.size() >= mixes;
        }};
        return runTuning({folder / study,
                          WorkloadRequest{pathText(folder / "m.onnx")},
                          {.trialsPerTask = 1},
                          TuningOptions{.buildTimeoutSeconds = 120, .maxError = 0.05, .samples = folder / "s.npz"}},
                         controls, listener);
    }

    const Tensor samples = seededSamples({8, 1, 16, 64});
};

} // namespace tw::test
