#pragma once

#include "engine/base/platform/host.h"

#include <span>
#include <string>
#include <vector>

// What we need of LLVM and lld beyond their C API. All of it runs in this process.
namespace tw {

/// The arguments start with lld's flavour: gnu, link or darwin. Throws WorkError with what it printed.
void runLinker(const std::vector<std::string>& arguments);

/// A static library of the objects, with an index. Throws WorkError.
std::string archiveOf(const std::vector<std::string>& objects, Os os);

/// Sets these of LLVM's process-wide options, and all others to their defaults. Every link changes them.
void setLlvmOptions(std::span<const char* const> options);

} // namespace tw
