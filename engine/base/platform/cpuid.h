#pragma once

#include <array>
#include <string_view>

// How an x86 processor reports its features. This program asks, and so does the code that it generates.
namespace tw {

/// A register after CPUID for a leaf.
enum class CpuidWord { Leaf1Ecx, Leaf7Ebx, Leaf7Ecx, Leaf7Sub1Eax };

/// In leaf 1's ECX: AVX, and the instruction that tells which registers the system saves when it switches threads.
inline constexpr unsigned avxAndXgetbv = 1U << 28 | 1U << 27;

/// What that instruction must say.
inline constexpr unsigned avxRegisters = 0x6, avx512Registers = 0xe6;

struct CpuidFeature {
    std::string_view name;
    CpuidWord word;
    int bit;
    unsigned savedRegisters;
};

inline constexpr auto cpuidFeatures = std::to_array<CpuidFeature>({
    {"sse4.2", CpuidWord::Leaf1Ecx, 20, 0},
    {"avx", CpuidWord::Leaf1Ecx, 28, avxRegisters},
    {"f16c", CpuidWord::Leaf1Ecx, 29, avxRegisters},
    {"fma", CpuidWord::Leaf1Ecx, 12, avxRegisters},
    {"avx2", CpuidWord::Leaf7Ebx, 5, avxRegisters},
    {"avxvnni", CpuidWord::Leaf7Sub1Eax, 4, avxRegisters},
    {"avx512f", CpuidWord::Leaf7Ebx, 16, avx512Registers},
    {"avx512dq", CpuidWord::Leaf7Ebx, 17, avx512Registers},
    {"avx512bw", CpuidWord::Leaf7Ebx, 30, avx512Registers},
    {"avx512vl", CpuidWord::Leaf7Ebx, 31, avx512Registers},
    {"avx512vnni", CpuidWord::Leaf7Ecx, 11, avx512Registers},
});

} // namespace tw
