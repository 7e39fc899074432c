#pragma once

#include "engine/trial/target.h"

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

/// Where the examples and the runners for devices lie: beside the programs, or in a macOS bundle's Resources.
std::filesystem::path resourceFolder();

/// ".exe" on Windows, otherwise empty.
std::string_view executableSuffix();

/// Throws InputError if the system would refuse a name of `room` more letters after this path.
/// Only Windows has such a limit, and only until long paths are turned on.
void requireRoomInPath(const std::filesystem::path& path, std::size_t room);

enum class Storage { Local, Network, Synced };

/// Where a file or folder lies. It need not exist yet. Synced means kept by Dropbox, OneDrive, iCloud or the like.
Storage storageOf(const std::filesystem::path& path);

} // namespace tw
