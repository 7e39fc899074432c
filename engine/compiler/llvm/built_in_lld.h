#pragma once

#include <string>
#include <vector>

namespace tw {

/// Links without starting a process, which would take longer than generating the code.
/// False if this build has no lld inside it, or that one cannot be used again. Throws WorkError if the link fails.
bool linkInProcess(const std::vector<std::string>& arguments);

} // namespace tw
