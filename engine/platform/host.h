#pragma once

#include "engine/task/target.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// The best target of this machine, by the features that the CPU and the system report, never by the CPU's name.
Target hostTarget();

/// Such as "Apple M2". Never empty.
std::string cpuName();

/// Those of the CPU's features that matter to kernels, by their names in compilers, such as "fma" or "dotprod".
std::vector<std::string> cpuFeatures();

/// The running program's file, with links resolved.
std::filesystem::path executablePath();

/// ".exe" on Windows, otherwise empty.
std::string_view executableSuffix();

enum class Storage { Local, Network, Synced };

/// Where a file or folder lies. It need not exist yet. Synced means kept by Dropbox, OneDrive, iCloud or the like.
Storage storageOf(const std::filesystem::path& path);

} // namespace tw
