#pragma once

#include <QTest>

namespace tw::test {

/// A Python environment that has ONNX Runtime's wheel, or its library.
inline QString realPeer() {
    return qEnvironmentVariable("TUNEWRIGHT_TEST_ONNXRUNTIME");
}

inline constexpr const char* smallNetwork = "(float[1,8,12,12] x, float[16,8,3,3] W, float[1600,10] D) => (float[] y) {"
                                            "c = Conv(x, W) r = Relu(c) f = Flatten(r) y = MatMul(f, D) }";

} // namespace tw::test

#define NEEDS_ONNX_RUNTIME()                                                                                           \
    do {                                                                                                               \
        if (tw::test::realPeer().isEmpty()) {                                                                          \
            QSKIP("TUNEWRIGHT_TEST_ONNXRUNTIME does not name ONNX Runtime; .ci/run installs it.");                     \
        }                                                                                                              \
    } while (false)
