#include "ui/session/examples.h"

#include "engine/base/error.h"
#include "engine/toolchains/compilers.h"
#include "engine/tuning/options/settings_file.h"
#include "ui/common/format.h"
#include "ui/session/places.h"

namespace tw::ui {

const std::vector<Example>& examples() {
    static const std::vector<Example> all{{"gemmExample",
                                           "Matrix product",
                                           "Plain C loops against tiled ones. Takes 20 seconds.",
                                           "gemm/gemm.toml",
                                           {.seconds = 20}},
                                          {"modelExample",
                                           "A small ResNet",
                                           "An ONNX model of seven tasks. Needs no compiler.",
                                           "resnet_mini.onnx",
                                           {.seconds = 60}},
                                          {"blurExample",
                                           "Blur",
                                           "A C kernel with knobs, as you would write your own.",
                                           "blur/blur.toml",
                                           {.seconds = 30}},
                                          {"transposeExample",
                                           "Transpose",
                                           "A kernel that memory limits, tuned for time.",
                                           "transpose/transpose.toml",
                                           {.seconds = 30}},
                                          {"openClExample",
                                           "OpenCL product",
                                           "A tiled matrix product, for any GPU or for PoCL.",
                                           "opencl_gemm/opencl_gemm.toml",
                                           {.seconds = 60}},
                                          {"cudaExample",
                                           "CUDA stencil",
                                           "A template with constant memory, for NVIDIA's GPUs.",
                                           "cuda_stencil/cuda_stencil.toml",
                                           {.seconds = 60}},
                                          {"flagsExample",
                                           "Compiler flags",
                                           "Switches the options of gcc or clang on and off.",
                                           "compiler_flags/compiler_flags.toml",
                                           {.seconds = 60}},
                                          {"compressorExample",
                                           "A compressor",
                                           "The smallest file that still unpacks. Needs Python.",
                                           "compressor/compressor.toml",
                                           {.trials = 100}},
                                          {"serveExample",
                                           "A Python function",
                                           "One process stays alive, and reports its own score.",
                                           "python_function/python_function.toml",
                                           {.trials = 100}},
                                          {"pitfallsExample",
                                           "Pitfalls",
                                           "Fails in every way, to show how failures are explained.",
                                           "pitfalls/pitfalls.toml",
                                           {.seconds = 60},
                                           2}};
    return all;
}

TuningRequest requestFor(const Example& example, const QString& study) {
    const QString path = examplePath(example.file);
    TuningRequest request{.study = enginePath(study.isEmpty() ? newStudyPath(path) : study),
                          .workload = WorkloadRequest{path.toStdString()},
                          .budget = example.budget};
    if (example.timeoutSeconds) {
        request.options = {.buildTimeoutSeconds = example.timeoutSeconds, .runTimeoutSeconds = example.timeoutSeconds};
    }
    return request;
}

TuningRequest demoRequest(const QString& study) {
    try {
        findCompiler(readToolSettings(settingsFileOf({})), hostTarget());
        return requestFor(examples().front(), study);
    } catch (const WorkError&) {
        // A late layer of a ResNet, whose baseline leaves much to gain.
        const QString spec = "conv2d:h=7,w=7,ci=256,co=256,k=3,pad=1";
        return {.study = enginePath(study.isEmpty() ? newStudyPath(spec) : study),
                .workload = WorkloadRequest{spec.toStdString()},
                .budget = examples().front().budget};
    }
}

} // namespace tw::ui
