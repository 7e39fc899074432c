#pragma once

#include "tests/end_to_end/cli.h"
#include "tests/toolchains/tools.h"

#include <algorithm>
#include <array>

namespace tw::test {

/// The trials of tuneFlawedKernel, whose knob FLAW is one less.
enum Flaw { Sound = 1, ShortRows, WildPointer, FarOverrun, NearOverread, Typo, AlsoSound };

inline constexpr int storeLine = 2;
inline constexpr int pokeLine = 5;
inline constexpr int productLine = 14;
inline constexpr int wildLine = 17;
inline constexpr int overrunLine = 19;
inline constexpr int overreadLine = 21;
inline constexpr int typoLine = 23;

inline constexpr std::string_view flawedSource = R"(#include "st ore.h"
static volatile int pokes;

static void poke(int* where) {
    store(where, 1);
}
static void (*volatile poker)(int*) = poke;

void product(float* c, const float* a, const float* b, int m, int n) {
    for (int i = 0; i < m * n; ++i) c[i] = 0;
    for (int i = 0; i < m; ++i)
        for (int k = 0; k < n; ++k)
            for (int j = 0; j < (FLAW == 1 ? n - 3 : n); ++j)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    if (FLAW == 6) pokes = 2;
    if (FLAW == 2)
        poker((int*)8), ++pokes;
    if (FLAW == 3)
        store((int*)c + m * n + 100, 1);
    if (FLAW == 4)
        c[7] = *(const volatile float*)(a + m * n);
#if FLAW == 5
    n = undeclared;
#endif
}

int main(void) { return 0; }
)";

inline bool hasCompiler() {
    return std::ranges::any_of(std::array{"cc", "gcc", "clang", "cl"},
                               [](const char* name) { return isInstalled(name); });
}

/// Writes k.c and k.toml, and tunes them into s.tw.
inline Result tuneFlawedKernel(const Cli& cli) {
    writeFile(cli.folder / "st ore.h", "static inline void store(volatile int* where, int value) {\r\n"
                                       "    *where = value;\r\n}\r\n");
    writeFile(cli.folder / "k.c", std::string(flawedSource));
    writeFile(cli.folder / "k.toml", "source = 'k.c'\nentry = 'product'\n[knobs]\nFLAW = [0, 1, 2, 3, 4, 5, 6]\n"
                                     "[[args]]\nname = 'c'\ntype = 'f32'\nsize = 'm * n'\nrole = 'output'\n"
                                     "[[args]]\nname = 'a'\ntype = 'f32'\nsize = 'm * n'\nrole = 'input'\n"
                                     "[[args]]\nname = 'b'\ntype = 'f32'\nsize = 'n * n'\nrole = 'input'\n"
                                     "[[args]]\nname = 'm'\ntype = 'i32'\nvalue = 20\n"
                                     "[[args]]\nname = 'n'\ntype = 'i32'\nvalue = 61\n");
    return cli("tune k.toml --study s.tw --tuner grid --trials 7 --repeat 1 --number 1");
}

} // namespace tw::test
