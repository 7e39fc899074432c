#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace tw {

/// Calls the handler, on the faulting thread, when the process is about to crash; for a bad memory access, with its
/// address. If the handler returns or gets stuck, the process crashes as it would have.
void onFault(void (*handler)(std::optional<std::uintptr_t> address));

/// For that handler: the innermost function of the loaded module that is running. Empty if that cannot be told.
std::string runningFunctionOf(const std::filesystem::path& module);

/// The function of an ELF file that holds this address, static ones included. Empty if there is none.
std::string elfFunctionAt(const std::filesystem::path& file, std::uint64_t address);

} // namespace tw
