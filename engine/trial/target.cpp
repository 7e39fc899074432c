#include "engine/trial/target.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <array>

namespace tw {

int Target::lanes() const {
    constexpr std::array lanesByIsa = {4, 8, 16, 4};
    return lanesByIsa.at(static_cast<std::size_t>(isa));
}

int Target::vectorRegisters() const {
    return isa == Isa::Avx512 || isa == Isa::Neon ? 32 : 16;
}

std::string_view nameOf(Isa isa) {
    constexpr std::array names = {"sse2", "avx2", "avx512", "neon"};
    return names.at(static_cast<std::size_t>(isa));
}

std::string_view nameOf(Os os) {
    constexpr std::array names = {"linux", "windows", "macos"};
    return names.at(static_cast<std::size_t>(os));
}

std::string nameOf(const Target& target) {
    return concat(nameOf(target.isa), "-", nameOf(target.os));
}

Target parseTarget(std::string_view text, Os defaultOs) {
    for (const Isa isa : {Isa::Sse2, Isa::Avx2, Isa::Avx512, Isa::Neon}) {
        if (text == nameOf(isa)) {
            return {isa, defaultOs};
        }
        for (const Os os : {Os::Linux, Os::Windows, Os::MacOs}) {
            if (text == nameOf(Target{isa, os})) {
                return {isa, os};
            }
        }
    }
    throw InputError("bad_target", concat("'", text,
                                          "' is not a target; use sse2, avx2, avx512 or neon, alone or followed by "
                                          "-linux, -windows or -macos."));
}

bool canRun(const Target& machine, const Target& code) {
    if (machine.os != code.os || (machine.isa == Isa::Neon) != (code.isa == Isa::Neon)) {
        return false;
    }
    return code.isa <= machine.isa;
}

std::string_view sharedLibrarySuffix(Os os) {
    constexpr std::array suffixes = {".so", ".dll", ".dylib"};
    return suffixes.at(static_cast<std::size_t>(os));
}

} // namespace tw
