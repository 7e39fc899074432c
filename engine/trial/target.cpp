#include "engine/trial/target.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/byte_products.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

struct Feature {
    std::string name;
    /// Its own bit, and those of the features that it builds on.
    Isa isa;
    std::vector<std::string> cpuFeatures;
    /// The vectors that it brings, if any.
    int lanes = 0, vectorRegisters = 0;
};

/// Each comes after those that it builds on. Studies store the names.
const std::vector<Feature>& featureTable() {
    static const std::vector<Feature> table = {
        {"sse2", Isa::Sse2, {}, 4, 16},
        {"avx2", Isa::Avx2, {"avx2", "fma", "f16c"}, 8, 16},
        {"avx512", Isa::Avx512, {"avx512f", "avx512dq", "avx512bw", "avx512vl"}, 16, 32},
        {"avxvnni", Isa::AvxVnni, {"avxvnni"}},
        {"avx512vnni", Isa::Avx512Vnni, {"avx512vnni"}},
        {"neon", Isa::Neon, {}, 4, 32},
        {"dotprod", Isa::Dotprod, {"dotprod"}},
        {"i8mm", Isa::I8mm, {"i8mm"}},
    };
    return table;
}

int largestOf(const Isa& isa, int Feature::* number) {
    int largest = 0;
    for (const Feature& feature : featureTable()) {
        largest = std::max(largest, isa.includes(feature.isa) ? feature.*number : 0);
    }
    return largest;
}

} // namespace

int Target::lanes() const {
    return largestOf(isa, &Feature::lanes);
}

int Target::vectorRegisters() const {
    return largestOf(isa, &Feature::vectorRegisters);
}

Target withByteProducts(const Target& machine, const std::vector<std::string>& features) {
    const auto isPresent = [&](const std::string& name) { return std::ranges::count(features, name) > 0; };
    Isa isa = machine.isa;
    for (const Feature& feature : featureTable()) {
        const bool fits = feature.isa.architecture == isa.architecture;
        isa.features |= fits && std::ranges::all_of(cpuFeaturesOf(feature.isa), isPresent) ? feature.isa.features : 0;
    }
    return {isa, machine.os};
}

Target hostTarget() {
    return usualTarget(withByteProducts({{hostArchitecture}, hostOs()}), false);
}

Target usualTarget(const Target& machine, bool hasIntegerKernels) {
    const Isa& isa = machine.isa;
    const Isa ofFloats{isa.architecture, isa.features & Isa::Avx512.features};
    for (const Isa& withBytes : {Isa::Avx512Vnni, Isa::AvxVnni, Isa::Dotprod}) {
        if (hasIntegerKernels && isa.includes(withBytes) && withBytes.includes(ofFloats)) {
            return {withBytes, machine.os};
        }
    }
    return {ofFloats, machine.os};
}

std::vector<std::string> cpuFeaturesOf(const Isa& isa) {
    std::vector<std::string> names;
    for (const Feature& feature : featureTable()) {
        if (isa.includes(feature.isa)) {
            names.insert(names.end(), feature.cpuFeatures.begin(), feature.cpuFeatures.end());
        }
    }
    return names;
}

std::string nameOf(const Isa& isa) {
    std::vector<std::string> names;
    for (const Feature& feature : featureTable()) {
        const auto implies = [&](const Feature& other) {
            return &other != &feature && isa.includes(other.isa) && other.isa.includes(feature.isa);
        };
        if (isa.includes(feature.isa) && std::ranges::none_of(featureTable(), implies)) {
            names.push_back(feature.name);
        }
    }
    return join(names, "+");
}

std::string_view nameOf(Os os) {
    constexpr std::array names = {"linux", "windows", "macos"};
    return names.at(static_cast<std::size_t>(os));
}

std::string nameOf(const Target& target) {
    return concat(nameOf(target.isa), "-", nameOf(target.os));
}

Target parseTarget(std::string_view text, Os defaultOs) {
    const std::vector<std::string> given = split(text.substr(0, text.find('-')), '+');
    std::vector<std::string> known;
    Isa isa;
    for (const Feature& feature : featureTable()) {
        known.push_back(feature.name);
        if (std::ranges::count(given, feature.name) > 0) {
            isa = {feature.isa.architecture, isa.features | feature.isa.features};
        }
    }
    for (const Os os : {Os::Linux, Os::Windows, Os::MacOs}) {
        if (text == nameOf(Target{isa, os}) || (text == nameOf(isa) && os == defaultOs)) {
            return {isa, os};
        }
    }
    throw InputError("bad_target",
                     concat("'", text, "' is not a target; use ", join({known.begin(), known.end() - 1}, ", "), " or ",
                            known.back(), ", alone or followed by -linux, -windows or -macos."));
}

bool canRun(const Target& machine, const Target& code) {
    return machine.os == code.os && machine.isa.includes(code.isa);
}

std::string_view sharedLibrarySuffix(Os os) {
    constexpr std::array suffixes = {".so", ".dll", ".dylib"};
    return suffixes.at(static_cast<std::size_t>(os));
}

} // namespace tw
