#include "engine/toolchains/binary_files.h"

#include <cstdint>
#include <stdexcept>

namespace tw {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view elfMagic = "\177ELF", peMagic = "MZ", machOMagic = "\xcf\xfa\xed\xfe",
                           universalMagic = "\xca\xfe\xba\xbe";

/// Little-endian fields by their offsets. Throws std::out_of_range rather than read past the end.
struct Reader {
    std::string_view bytes;

    std::uint64_t number(std::uint64_t offset, int size) const {
        std::uint64_t value = 0;
        for (int byte = size; byte-- > 0;) {
            value = value << 8 | static_cast<unsigned char>(bytes.substr(offset).at(byte));
        }
        return value;
    }

    std::string text(std::uint64_t offset) const {
        const std::string_view rest = bytes.substr(offset);
        return std::string(rest.substr(0, rest.find('\0')));
    }
};

std::optional<Names> elfExports(const Reader& file) {
    constexpr std::uint64_t is64Bit = 2, dynamicSymbols = 11, sectionBytes = 64, symbolBytes = 24;
    const std::uint64_t sections = file.number(0x28, 8);
    for (std::uint64_t index = 0; file.number(4, 1) == is64Bit && index < file.number(0x3c, 2); ++index) {
        const std::uint64_t section = sections + index * sectionBytes;
        if (file.number(section + 4, 4) != dynamicSymbols) {
            continue;
        }
        const std::uint64_t strings = file.number(sections + file.number(section + 40, 4) * sectionBytes + 24, 8);
        Names names;
        for (std::uint64_t offset = 0; offset < file.number(section + 32, 8); offset += symbolBytes) {
            const std::uint64_t symbol = file.number(section + 24, 8) + offset;
            const bool isLocal = file.number(symbol + 4, 1) >> 4 == 0;
            const bool isDefined = file.number(symbol + 6, 2) != 0;
            if (isDefined && !isLocal) {
                names.push_back(file.text(strings + file.number(symbol, 4)));
            }
        }
        return names;
    }
    return std::nullopt;
}

Names peExports(const Reader& file) {
    constexpr std::uint64_t sectionBytes = 40;
    const std::uint64_t header = file.number(0x3c, 4);
    const std::uint64_t optionalHeader = header + 24;
    const auto offsetOf = [&](std::uint64_t address) {
        for (std::uint64_t index = 0; index < file.number(header + 6, 2); ++index) {
            const std::uint64_t section = optionalHeader + file.number(header + 20, 2) + index * sectionBytes;
            const std::uint64_t within = address - file.number(section + 12, 4);
            if (within < file.number(section + 16, 4)) {
                return file.number(section + 20, 4) + within;
            }
        }
        throw std::out_of_range("address");
    };
    Names names;
    if (const std::uint64_t address = file.number(optionalHeader + 112, 4); address != 0) {
        const std::uint64_t directory = offsetOf(address);
        for (std::uint64_t index = 0; index < file.number(directory + 24, 4); ++index) {
            names.push_back(file.text(offsetOf(file.number(offsetOf(file.number(directory + 32, 4)) + 4 * index, 4))));
        }
    }
    return names;
}

std::optional<Names> machOExports(const Reader& file) {
    constexpr std::uint64_t symbolTable = 2, symbolBytes = 16, externalInSection = 0x0f;
    std::uint64_t command = 32;
    for (std::uint64_t left = file.number(16, 4); left > 0 && file.number(command + 4, 4) > 0; --left) {
        if (file.number(command, 4) != symbolTable) {
            command += file.number(command + 4, 4);
            continue;
        }
        Names names;
        for (std::uint64_t index = 0; index < file.number(command + 12, 4); ++index) {
            const std::uint64_t symbol = file.number(command + 8, 4) + index * symbolBytes;
            if (file.number(symbol + 4, 1) == externalInSection) {
                names.push_back(file.text(file.number(command + 16, 4) + file.number(symbol, 4) + 1)); // after the _
            }
        }
        return names;
    }
    return std::nullopt;
}

} // namespace

std::optional<OutputFormat> formatOfFile(std::string_view bytes) {
    constexpr std::size_t shortestHeader = 20, tarMagicOffset = 257;
    if (bytes.size() < shortestHeader) {
        return std::nullopt;
    }
    const Reader file{bytes};
    if (bytes.starts_with(elfMagic) || bytes.starts_with(machOMagic)) {
        const bool relocatable = file.number(bytes.starts_with(elfMagic) ? 16 : 12, 2) == 1;
        return relocatable ? OutputFormat::Object : OutputFormat::SharedLibrary;
    }
    if (bytes.starts_with("\x1f\x8b") ||
        (bytes.size() > tarMagicOffset && bytes.substr(tarMagicOffset).starts_with("ustar"))) {
        return OutputFormat::Tar;
    }
    if (bytes.starts_with(peMagic) || bytes.starts_with(universalMagic)) {
        return OutputFormat::SharedLibrary;
    }
    constexpr std::uint64_t coffX64 = 0x8664, coffArm64 = 0xaa64, coffExtended = 0xffff0000;
    const bool isCoff =
        file.number(0, 2) == coffX64 || file.number(0, 2) == coffArm64 || file.number(0, 4) == coffExtended;
    return isCoff ? std::optional(OutputFormat::Object) : std::nullopt;
}

std::optional<Names> exportsOf(std::string_view library) {
    try {
        if (library.starts_with(elfMagic)) {
            return elfExports({library});
        }
        if (library.starts_with(peMagic)) {
            return peExports({library});
        }
        return library.starts_with(machOMagic) ? machOExports({library}) : std::nullopt;
    } catch (const std::out_of_range&) {
        return std::nullopt;
    }
}

} // namespace tw
