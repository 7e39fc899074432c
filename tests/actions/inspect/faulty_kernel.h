#pragma once

#include "tests/end_to_end/cli.h"
#include "tests/toolchains/tools.h"

namespace tw::test {

/// Where MODE 1 fails to compile.
inline constexpr int faultyLine = 12;

/// Writes k.toml, whose knob MODE picks what happens: 0 nothing amiss, 1 a compile error, 2 a wild pointer,
/// 3 a wrong value, 4 a first call of 2.5 s, 5 an error in a header, 6 a changed input.
inline void writeFaultyKernel(const ScratchFolder& folder, const std::string& modes, const std::string& source = {}) {
    std::filesystem::create_directory(folder / "include");
    writeFile(folder / "include/factor.h", "#define FACTOR 2\n#if MODE == 5\n#error \"<b>no</b> & $(x)\"\n#endif\n");
    writeFile(folder / "k.c", !source.empty() ? source : R"(/* Doubles each value,
   in tiles. */
#include "factor.h"
#include <unistd.h>

void scale(float* out, const float* in, int n) {
    static int calls;
    if (MODE == 4 && calls++ == 0) {
        usleep(2500000);
    }
#if MODE == 1
    n = undeclared_size;
#endif
    for (int i = 0; i < n; ++i) {
        out[i] = FACTOR * in[i] + (MODE == 3 && i == 17 ? TILE : 0);
    }
    if (MODE == 2) {
        *(volatile int*)8 = n;
    }
    if (MODE == 6) {
        ((float*)in)[5] = 9;
    }
}
)");
    writeFile(folder / "k.toml", concat("name = 'scale'\nsource = 'k.c'\nentry = 'scale'\nflags = ['-Iinclude']\n"
                                        "[knobs]\nMODE = [",
                                        modes,
                                        "]\nTILE = [8, 16]\n"
                                        "[[args]]\nname = 'out'\ntype = 'f32'\nsize = 256\nrole = 'output'\n"
                                        "[[args]]\nname = 'in'\ntype = 'f32'\nsize = 256\nrole = 'input'\n"
                                        "[[args]]\nname = 'n'\ntype = 'i32'\nvalue = 256\n"));
}

inline const QString tuneFaultyKernel = "tune k.toml --study s.tw --tuner grid --trials 20 --repeat 1 --number 1 ";

/// The group of `failures --json` whose trials all have this MODE.
inline QJsonObject groupOfMode(const Cli& cli, int mode) {
    for (const QJsonValue group : cli("failures --study s.tw --json").rows()) {
        if (group["shared"][0]["knob"] == "MODE" && group["shared"][0]["value"] == mode) {
            return group.toObject();
        }
    }
    return {};
}

inline int trialOfMode(const Cli& cli, int mode) {
    return groupOfMode(cli, mode).value("trials")[0].toInt();
}

} // namespace tw::test
