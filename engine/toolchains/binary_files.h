#pragma once

#include "engine/trial/build_function.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a tool wrote, read without loading it: it may be for another machine, and loading runs code.
namespace tw {

/// By its first bytes, for 64-bit ELF, PE, COFF and Mach-O files and tar archives. Nothing for anything else.
std::optional<OutputFormat> formatOfFile(std::string_view bytes);

/// The names that a shared library exports, as C spells them. Nothing if they cannot be read.
std::optional<std::vector<std::string>> exportsOf(std::string_view library);

} // namespace tw
