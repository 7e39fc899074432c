#pragma once

#include <string>
#include <string_view>

namespace tw {

enum class Isa { Sse2, Avx2, Avx512, Neon };
enum class Os { Linux, Windows, MacOs };

/// What code is generated for.
struct Target {
    Isa isa = Isa::Sse2;
    Os os = Os::Linux;

    /// Floats in one vector register.
    int lanes() const;
    int vectorRegisters() const;
    bool operator==(const Target&) const = default;
};

std::string_view nameOf(Isa isa);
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
