#include "ui/session/examples.h"

#include "ui/common/format.h"
#include "ui/session/places.h"

namespace tw::ui {

const std::vector<Example>& examples() {
    static const std::vector<Example> all{{"example",
                                           "A small ResNet",
                                           "An ONNX model of seven tasks. Takes a minute.",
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
        request.options = {.buildTimeoutSeconds = *example.timeoutSeconds, .runTimeoutSeconds = example.timeoutSeconds};
    }
    return request;
}

} // namespace tw::ui
