#pragma once

#include <string>
#include <vector>

// LLVM's linker and archiver. Both throw WorkError with what the tool printed.
namespace tw {

/// The arguments start with lld's flavour: gnu, link or darwin.
/// Uses the program that TUNEWRIGHT_LLD names, else the built-in lld if there is one, else the program lld.
void runLinker(const std::vector<std::string>& arguments);

/// For runLinker. Links without starting a process, which would take longer than generating the code.
/// False if this build has no lld inside it, or that one cannot be used again. Throws WorkError if the link fails.
bool linkInProcess(const std::vector<std::string>& arguments);

void runArchiver(const std::vector<std::string>& arguments);

} // namespace tw
