#pragma once

#include "engine/toolchains/module_build.h"

namespace tw {

/// Knows ELF, COFF, PE and Mach-O.
BinaryFile readBinary(std::string_view bytes);

} // namespace tw
