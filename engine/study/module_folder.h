#pragma once

#include <filesystem>
#include <set>
#include <string_view>

// Where a study's modules lie. Private to the store.
namespace tw {

/// STUDY.modules, beside the study.
std::filesystem::path moduleFolderOf(const std::filesystem::path& study);

/// The file that a trial names, or nothing if it is missing or lies outside the study's folder, links followed.
/// The study's path is resolved already.
std::filesystem::path findModule(const std::filesystem::path& study, std::string_view stored);

/// Deletes the modules that are not kept, and what their builds left. Files with other names than ours stay, as does
/// all that belongs to a module in use. What cannot be deleted now, such as a loaded DLL, goes the next time.
void sweepModules(const std::filesystem::path& folder, const std::set<std::filesystem::path>& keptNames,
                  const std::set<std::filesystem::path>& inUse);

/// We make no links there, and a build must not write through one that came with someone else's study.
void removeLinksIn(const std::filesystem::path& folder);

} // namespace tw
