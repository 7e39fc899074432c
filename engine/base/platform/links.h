#pragma once

#include <filesystem>

// MinGW's <filesystem> takes a link for what it leads to, so whatever must not follow one asks here.
namespace tw {

/// A symbolic link or a junction, whether or not it leads anywhere.
bool isLink(const std::filesystem::path& path);

/// A folder, and no link to one.
bool isRealFolder(const std::filesystem::path& path);

/// Removes what it can of a file or a folder with its contents. Of a link it removes the link alone.
void removeTree(const std::filesystem::path& path);

} // namespace tw
