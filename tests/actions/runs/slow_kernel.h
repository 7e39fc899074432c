#pragma once

#include "tests/end_to_end/cli.h"

namespace tw::test {

/// It does its work SLOW times, and gives a wrong result if that is zero.
inline std::string slowSource(const std::string& firstLine = "/* Doubles each value. */") {
    return firstLine + R"(
void scale(float* out, const float* in, int n) {
    for (volatile int pass = 0; pass < SLOW; ++pass) {
        for (int i = 0; i < n; ++i) {
            ((volatile float*)out)[i] = 2 * in[i];
        }
    }
}
)";
}

/// Writes k.c and k.toml. With `sizes`, it has two tasks.
inline void writeSlowKernel(const ScratchFolder& folder, bool sizes = false, const std::string& moreKnobs = {}) {
    writeFile(folder / "k.c", slowSource());
    writeFile(folder / "k.toml", concat("name = 'scale'\nsource = 'k.c'\nentry = 'scale'\n[knobs]\nSLOW = [40, 1, 0]\n",
                                        moreKnobs, sizes ? "[sizes]\nn = [64, 4096]\n" : "",
                                        "[[args]]\nname = 'out'\ntype = 'f32'\nsize = 'n'\nrole = 'output'\n"
                                        "[[args]]\nname = 'in'\ntype = 'f32'\nsize = 'n'\nrole = 'input'\n"
                                        "[[args]]\nname = 'n'\ntype = 'i32'\n",
                                        sizes ? "" : "value = 256\n"));
}

inline const char* const tuneSlowKernel = "tune k.toml --study s.tw --tuner grid --trials 20 --repeat 1 --number 1 ";

/// The first trial with this value, of the task whose id ends so.
inline int trialWithSlow(const Cli& cli, int slow, const QString& taskEnd = {}) {
    for (const QJsonValue trial : cli("trials --study s.tw --json").rows()) {
        if (trial["config"]["SLOW"] == slow && trial["task"].toString().endsWith(taskEnd)) {
            return trial["id"].toInt();
        }
    }
    return 0;
}

} // namespace tw::test
