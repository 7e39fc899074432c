#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tw {

/// Calls the handler, on the faulting thread, when the process is about to crash; for a bad memory access, with its
/// address. If the handler returns or gets stuck, the process crashes as it would have.
void onFault(void (*handler)(std::optional<std::uintptr_t> address));

/// The part of the faulting thread's stack that lies in one module.
struct FaultStack {
    /// Where the module is loaded.
    const char* base = nullptr;
    /// From there, the innermost first: the instruction that faulted, and the last byte of each call.
    std::vector<std::uint64_t> offsets;
    /// The innermost. Empty if that cannot be told.
    std::string function;
};

/// For that handler. Beyond the first frame, the walk may itself crash if the stack has been overwritten.
FaultStack faultStackIn(const std::filesystem::path& module, std::size_t mostFrames);

/// The function of an ELF file that holds this address, static ones included. Empty if there is none.
std::string elfFunctionAt(const std::filesystem::path& file, std::uint64_t address);

} // namespace tw
