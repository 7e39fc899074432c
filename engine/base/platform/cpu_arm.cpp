#if defined(__aarch64__) || defined(_M_ARM64)

#include "engine/base/platform/cpu.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/system.h"

#if defined(__APPLE__)
#include <libkern/OSCacheControl.h>
#include <sys/sysctl.h>
#elif defined(_WIN32)
#include <cfloat>
#include <vector>
#else
#include <sys/auxv.h>
#endif

namespace tw {

std::vector<std::string> cpuFeatures() {
    std::vector<std::string> features = {"neon"};
#ifdef __linux__
    for (const auto& [name, bit] : {std::pair{"fp16", 10}, {"dotprod", 20}, {"sve", 22}}) {
        if ((getauxval(AT_HWCAP) >> bit & 1U) != 0) {
            features.emplace_back(name);
        }
    }
    if ((getauxval(AT_HWCAP2) >> 13 & 1U) != 0) {
        features.emplace_back("i8mm");
    }
#elif defined(__APPLE__)
    for (const auto& [name, key] :
         {std::pair{"dotprod", "hw.optional.arm.FEAT_DotProd"}, {"i8mm", "hw.optional.arm.FEAT_I8MM"}}) {
        int present = 0;
        std::size_t size = sizeof present;
        if (sysctlbyname(key, &present, &size, nullptr, 0) == 0 && present != 0) {
            features.emplace_back(name);
        }
    }
#endif
    return features;
}

std::string nameFromCpu() {
    return {};
}

void flushFromCaches(std::span<const std::byte> bytes) {
#if defined(__APPLE__)
    sys_dcache_flush(const_cast<std::byte*>(bytes.data()), bytes.size());
#elif defined(_WIN32)
    // Windows offers programs no way to flush data, so crowd it out.
    static std::vector<char> crowd(std::size_t{64} << 20);
    for (std::size_t offset = 0; !bytes.empty() && offset < crowd.size(); offset += 64) {
        static_cast<volatile char&>(crowd[offset]) = 1;
    }
#else
    constexpr std::size_t line = 64;
    const auto begin = reinterpret_cast<std::uintptr_t>(bytes.data());
    for (std::uintptr_t address = begin / line * line; address < begin + bytes.size(); address += line) {
        __asm__ volatile("dc civac, %0" : : "r"(address) : "memory");
    }
    __asm__ volatile("dsb ish" : : : "memory");
#endif
}

std::uint64_t floatingPointMode() {
#ifdef _WIN32
    return _controlfp(0, 0);
#else
    std::uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
#endif
}

} // namespace tw

#endif
