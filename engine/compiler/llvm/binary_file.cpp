// LLVM's C API shows neither a library's export table nor whether a symbol is global, so this file uses its C++.
#include "engine/compiler/llvm/binary_file.h"

#include "engine/trial/element_bytes.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/COFF.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>

namespace tw {
namespace {

using llvm::object::SymbolRef;
using Names = std::vector<std::string>;

/// LLVM's own errorToBool does not link where LLVM was built without RTTI.
bool isFailure(llvm::Error error) {
    const bool failed = static_cast<bool>(error);
    LLVMConsumeError(llvm::wrap(std::move(error)));
    return failed;
}

std::optional<Names> exportsAmong(const auto& symbols, std::size_t prefixSize) {
    constexpr auto telling = SymbolRef::SF_Global | SymbolRef::SF_Undefined | SymbolRef::SF_Hidden;
    Names names;
    for (const SymbolRef& symbol : symbols) {
        auto flags = symbol.getFlags();
        auto name = symbol.getName();
        if (isFailure(flags.takeError()) || isFailure(name.takeError())) {
            return std::nullopt;
        }
        if ((*flags & telling) == SymbolRef::SF_Global) {
            names.push_back(name->substr(prefixSize).str());
        }
    }
    // A library may have been stripped of the table.
    return symbols.empty() ? std::nullopt : std::optional(names);
}

/// LLVM's own walk follows the table's counts and addresses beyond the file.
std::optional<Names> exportsOfDll(const llvm::object::COFFObjectFile& dll, std::string_view bytes) {
    const auto restFrom = [&](std::uint32_t address) {
        std::uintptr_t place = 0;
        const std::size_t offset = isFailure(dll.getRvaPtr(address, place))
                                       ? bytes.size()
                                       : place - reinterpret_cast<std::uintptr_t>(bytes.data());
        return bytes.substr(std::min(offset, bytes.size()));
    };
    const llvm::object::export_directory_table_entry* table = dll.getExportTable();
    if (table == nullptr) {
        return Names();
    }
    const std::string_view addresses = restFrom(table->NamePointerRVA);
    if (table->NumberOfNamePointers > addresses.size() / sizeof(std::uint32_t)) {
        return std::nullopt;
    }
    Names names;
    for (std::size_t index = 0; index < table->NumberOfNamePointers; ++index) {
        const std::string_view rest = restFrom(elementAt<std::uint32_t>(addresses, index));
        const std::size_t length = rest.find('\0');
        if (length == std::string_view::npos) {
            return std::nullopt;
        }
        names.emplace_back(rest.substr(0, length));
    }
    return names;
}

std::optional<Names> exportsOfLibrary(std::string_view bytes) {
    auto library = llvm::object::ObjectFile::createObjectFile({bytes, "module"});
    if (isFailure(library.takeError())) {
        return std::nullopt;
    }
    if (const auto* elf = llvm::dyn_cast<llvm::object::ELFObjectFileBase>(library->get())) {
        return exportsAmong(elf->getDynamicSymbolIterators(), 0);
    }
    if (const auto* dll = llvm::dyn_cast<llvm::object::COFFObjectFile>(library->get())) {
        return exportsOfDll(*dll, bytes);
    }
    return exportsAmong((*library)->symbols(), 1); // Mach-O puts an underscore before each.
}

/// Only a DLL has any.
decltype(BinaryFile::dates) datesIn(std::string_view bytes) {
    auto library = llvm::object::ObjectFile::createObjectFile({bytes, "module"});
    const auto* dll =
        isFailure(library.takeError()) ? nullptr : llvm::dyn_cast<llvm::object::COFFObjectFile>(library->get());
    if (dll == nullptr || dll->getPE32PlusHeader() == nullptr) {
        return {};
    }
    decltype(BinaryFile::dates) dates;
    const auto add = [&](const auto& field) {
        dates.emplace_back(reinterpret_cast<const char*>(&field) - bytes.data(), sizeof field);
    };
    add(dll->getCOFFHeader()->TimeDateStamp);
    add(dll->getPE32PlusHeader()->CheckSum);
    if (dll->getExportTable() != nullptr) {
        add(dll->getExportTable()->TimeDateStamp);
    }
    for (const llvm::object::debug_directory& entry : dll->debug_directories()) {
        add(entry.TimeDateStamp);
        dates.emplace_back(entry.PointerToRawData, entry.SizeOfData);
    }
    return dates;
}

} // namespace

BinaryFile readBinary(std::string_view bytes) {
    switch (llvm::identify_magic(bytes)) {
    case llvm::file_magic::elf_relocatable:
    case llvm::file_magic::macho_object:
    case llvm::file_magic::coff_object:
    case llvm::file_magic::coff_cl_gl_object:
        return {OutputFormat::Object};
    case llvm::file_magic::elf_shared_object:
    case llvm::file_magic::macho_dynamically_linked_shared_lib:
    case llvm::file_magic::macho_bundle:
    case llvm::file_magic::macho_universal_binary:
    case llvm::file_magic::pecoff_executable:
        return {OutputFormat::SharedLibrary, exportsOfLibrary(bytes), datesIn(bytes)};
    default:
        return {};
    }
}

} // namespace tw
