#pragma once

#include "engine/base/platform/host.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// An instruction set: an architecture, and the features beyond those that all its processors have.
struct Isa {
    static const Isa Sse2, Avx2, Avx512, Neon;
    /// These add products of bytes, which only integer kernels use.
    static const Isa AvxVnni, Avx512Vnni, Dotprod, I8mm;

    Architecture architecture = Architecture::X86;
    /// A bit for each. The table in target.cpp says what they are.
    std::uint32_t features = 0;

    bool includes(const Isa& other) const {
        return architecture == other.architecture && (features & other.features) == other.features;
    }
    bool operator==(const Isa&) const = default;
};

inline constexpr Isa Isa::Sse2{Architecture::X86};
inline constexpr Isa Isa::Avx2{Architecture::X86, 0b01};
inline constexpr Isa Isa::Avx512{Architecture::X86, 0b11};
inline constexpr Isa Isa::Neon{Architecture::Arm};
inline constexpr Isa Isa::AvxVnni{Architecture::X86, 0b0101};
inline constexpr Isa Isa::Avx512Vnni{Architecture::X86, 0b1011};
inline constexpr Isa Isa::Dotprod{Architecture::Arm, 0b01'0000};
inline constexpr Isa Isa::I8mm{Architecture::Arm, 0b11'0000};

/// What code is generated for.
struct Target {
    Isa isa;
    Os os = Os::Linux;

    bool isArm() const { return isa.architecture == Architecture::Arm; }
    /// For code that must run on every processor of the architecture.
    Target withoutFeatures() const { return {{isa.architecture}, os}; }
    /// Floats in one vector register.
    int lanes() const;
    int vectorRegisters() const;
    bool operator==(const Target&) const = default;
};

/// This machine's best target for floats, by the features that the CPU and the system report, never by the CPU's name.
Target hostTarget();

/// What a machine tunes for unless it is told otherwise. Work without integer kernels gains nothing from their
/// instructions, and runs on more processors without them. i8mm is never assumed: a library cannot ask a Mac for it.
Target usualTarget(const Target& machine, bool hasIntegerKernels);

/// What a CPU needs for the instruction set's features, named as by cpuFeatures() and by compilers.
std::vector<std::string> cpuFeaturesOf(const Isa& isa);

/// Such as "avx2". Features of which neither includes the other are joined by "+".
std::string nameOf(const Isa& isa);
std::string_view nameOf(Os os);

/// Such as "avx2-linux".
std::string nameOf(const Target& target);

/// Reads "avx2-linux", or "avx2" with the given system. Throws InputError.
Target parseTarget(std::string_view text, Os defaultOs = Os::Linux);

/// Whether a machine whose best target is `machine` can run code for `code`.
bool canRun(const Target& machine, const Target& code);

/// ".so", ".dll" or ".dylib".
std::string_view sharedLibrarySuffix(Os os);

} // namespace tw
