#pragma once

#include <filesystem>
#include <string_view>

// Where a study's modules lie. Private to the store.
namespace tw {

/// STUDY.modules, beside the study.
std::filesystem::path moduleFolderOf(const std::filesystem::path& study);

/// The file that a trial names, or nothing if it is missing or lies outside the study's folder, links followed.
/// The study's path is resolved already.
std::filesystem::path findModule(const std::filesystem::path& study, std::string_view stored);

/// Whether a file in the module folder has a name that we give, and so is ours to delete.
bool isModuleName(const std::filesystem::path& file);

} // namespace tw
