#pragma once

#include <filesystem>
#include <vector>

// MinGW's <filesystem> takes a link for what it leads to, so whatever must not follow one asks here.
namespace tw {

/// A symbolic link or a junction, whether or not it leads anywhere.
bool isLink(const std::filesystem::path& path);

/// A folder, and no link to one.
bool isRealFolder(const std::filesystem::path& path);

/// Every file, link and folder within a folder, each before what it holds. No link is followed.
std::vector<std::filesystem::path> pathsBelow(const std::filesystem::path& folder);

/// Removes what it can of a file or a folder with its contents. Of a link it removes the link alone.
void removeTree(const std::filesystem::path& path);

} // namespace tw
