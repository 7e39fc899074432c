#if defined(__x86_64__) || defined(_M_X64)

#include "engine/base/platform/cpu.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/system.h"

#include <array>
#include <cstring>
#include <emmintrin.h>

#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

namespace tw {
namespace {

struct CpuidLeaf {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

CpuidLeaf cpuid(unsigned number) {
    CpuidLeaf leaf;
#ifdef _MSC_VER
    __cpuidex(reinterpret_cast<int*>(&leaf), static_cast<int>(number), 0);
#else
    __cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
#endif
    return leaf;
}

/// Which registers the system saves when it switches threads.
unsigned savedRegisters() {
#ifdef _MSC_VER
    return static_cast<unsigned>(_xgetbv(0));
#else
    unsigned low = 0;
    unsigned high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

template <typename... Bits>
bool hasBits(unsigned word, Bits... bits) {
    return ((word >> bits & 1U) && ...);
}

} // namespace

Isa hostIsa() {
    constexpr int fma = 12, osxsave = 27, avx = 28;
    constexpr int avx2 = 5, avx512f = 16, avx512dq = 17, avx512bw = 30, avx512vl = 31;
    constexpr int xmm = 1, ymm = 2, masks = 5, zmmHalves = 6, zmmUpper = 7;
    if (cpuid(0).eax < 7 || !hasBits(cpuid(1).ecx, fma, osxsave, avx)) {
        return Isa::Sse2;
    }
    const unsigned features = cpuid(7).ebx;
    const unsigned saved = savedRegisters();
    if (!hasBits(features, avx2) || !hasBits(saved, xmm, ymm)) {
        return Isa::Sse2;
    }
    const bool wide =
        hasBits(features, avx512f, avx512dq, avx512bw, avx512vl) && hasBits(saved, masks, zmmHalves, zmmUpper);
    return wide ? Isa::Avx512 : Isa::Avx2;
}

std::vector<std::string> cpuFeatures() {
    const CpuidLeaf basic = cpuid(1);
    const CpuidLeaf extended = cpuid(0).eax < 7 ? CpuidLeaf{} : cpuid(7);
    std::vector<std::string> features = {"sse2"};
    const auto note = [&](const char* name, unsigned word, int bit) {
        if (hasBits(word, bit)) {
            features.emplace_back(name);
        }
    };
    note("sse4.2", basic.ecx, 20);
    note("avx", basic.ecx, 28);
    note("f16c", basic.ecx, 29);
    note("fma", basic.ecx, 12);
    note("avx2", extended.ebx, 5);
    note("avx512f", extended.ebx, 16);
    note("avx512dq", extended.ebx, 17);
    note("avx512bw", extended.ebx, 30);
    note("avx512vl", extended.ebx, 31);
    note("avx512vnni", extended.ecx, 11);
    return features;
}

std::string nameFromCpu() {
    if (cpuid(0x80000000).eax < 0x80000004) {
        return {};
    }
    const std::array leaves = {cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)};
    std::array<char, sizeof leaves + 1> name{};
    std::memcpy(name.data(), leaves.data(), sizeof leaves);
    return name.data();
}

void flushFromCaches(std::span<const std::byte> bytes) {
    constexpr std::size_t line = 64;
    for (std::size_t offset = 0; offset < bytes.size(); offset += line) {
        _mm_clflush(&bytes[offset]);
    }
    if (!bytes.empty()) {
        _mm_clflush(&bytes.back());
    }
    _mm_mfence();
}

std::uint64_t floatingPointMode() {
    constexpr unsigned statusFlags = 0x3f;
    return _mm_getcsr() & ~statusFlags;
}

} // namespace tw

#endif
