#include "engine/base/platform/faults.h"

#include <fstream>

namespace tw {
namespace {

// The records of a 64-bit ELF file. The runner has no LLVM to read them, and not every system has <elf.h>.
struct SectionHeader {
    std::uint32_t name, type;
    std::uint64_t flags, address, offset, size;
    std::uint32_t link, info;
    std::uint64_t alignment, entrySize;
};

struct Symbol {
    std::uint32_t name;
    std::uint8_t info, other;
    std::uint16_t section;
    std::uint64_t value, size;
};

template <typename Record>
Record recordAt(std::istream& file, std::uint64_t offset) {
    Record record{};
    file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&record), sizeof record);
    return record;
}

} // namespace

std::string elfFunctionAt(const std::filesystem::path& file, std::uint64_t address) {
    constexpr std::uint32_t magic = 0x464c457f;
    constexpr std::uint32_t symbolTable = 2;
    constexpr int function = 2;
    std::ifstream input(file, std::ios::binary);
    if (recordAt<std::uint32_t>(input, 0) != magic) {
        return {};
    }
    const auto firstSection = recordAt<std::uint64_t>(input, 0x28);
    const auto sections = recordAt<std::uint16_t>(input, 0x3c);
    const auto sectionAt = [&](std::uint32_t index) {
        return recordAt<SectionHeader>(input, firstSection + index * sizeof(SectionHeader));
    };
    for (std::uint32_t index = 0; index < sections; ++index) {
        const SectionHeader table = sectionAt(index);
        for (std::uint64_t at = 0; table.type == symbolTable && at < table.size && input; at += sizeof(Symbol)) {
            const auto symbol = recordAt<Symbol>(input, table.offset + at);
            if (symbol.info % 16 == function && address - symbol.value < symbol.size) {
                const auto place = static_cast<std::streamoff>(sectionAt(table.link).offset + symbol.name);
                std::string name;
                std::getline(input.seekg(place), name, '\0');
                // Compilers name the parts and copies of a function such as "blur.cold".
                return name.substr(0, name.find('.'));
            }
        }
    }
    return {};
}

} // namespace tw
