#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

enum class Os { Linux, Windows, MacOs };
/// Both have 64 bits.
enum class Architecture { X86, Arm };

Os hostOs();

#if defined(__aarch64__) || defined(_M_ARM64)
inline constexpr Architecture hostArchitecture = Architecture::Arm;
#else
inline constexpr Architecture hostArchitecture = Architecture::X86;
#endif

/// Such as "Apple M2". Never empty.
std::string cpuName();

/// Those of the CPU's features that matter to kernels and that the system lets them use, by their names in compilers,
/// such as "fma" or "dotprod". The first is the one that every CPU of the architecture has.
std::vector<std::string> cpuFeatures();

/// The running program's file, with links resolved.
std::filesystem::path executablePath();

/// Where the examples and the runners for devices lie: beside the programs, or in a macOS bundle's Resources.
std::filesystem::path resourceFolder();

/// Where installers put compilers and adb without adding them to a desktop program's PATH. They need not exist.
std::vector<std::filesystem::path> usualToolFolders();

/// ".exe" on Windows, otherwise empty.
std::string_view executableSuffix();

/// Throws InputError if the system would refuse a name of `room` more letters after this path.
/// Only Windows has such a limit, and only until long paths are turned on.
void requireRoomInPath(const std::filesystem::path& path, std::size_t room);

enum class Storage { Local, Network, Synced };

/// Where a file or folder lies. It need not exist yet. Synced means kept by Dropbox, OneDrive, iCloud or the like.
Storage storageOf(const std::filesystem::path& path);

} // namespace tw
