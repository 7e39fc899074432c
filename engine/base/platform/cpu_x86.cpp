#if defined(__x86_64__) || defined(_M_X64)

#include "engine/base/platform/cpu.h"
#include "engine/base/platform/cpuid.h"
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

CpuidLeaf cpuid(unsigned number, unsigned subleaf = 0) {
    CpuidLeaf leaf;
#ifdef _MSC_VER
    __cpuidex(reinterpret_cast<int*>(&leaf), static_cast<int>(number), static_cast<int>(subleaf));
#else
    __cpuid_count(number, subleaf, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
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

} // namespace

std::vector<std::string> cpuFeatures() {
    const CpuidLeaf extended = cpuid(0).eax < 7 ? CpuidLeaf{} : cpuid(7);
    const std::array words = {cpuid(1).ecx, extended.ebx, extended.ecx, extended.eax < 1 ? 0 : cpuid(7, 1).eax};
    const unsigned saved = (words.front() & avxAndXgetbv) == avxAndXgetbv ? savedRegisters() : 0;
    std::vector<std::string> features = {"sse2"};
    for (const CpuidFeature& feature : cpuidFeatures) {
        const bool present = (words.at(static_cast<std::size_t>(feature.word)) >> feature.bit & 1U) != 0;
        if (present && (saved & feature.savedRegisters) == feature.savedRegisters) {
            features.emplace_back(feature.name);
        }
    }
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
