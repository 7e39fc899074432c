#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tw {

struct ZipMember {
    std::string name;
    std::string bytes;
};

/// All of an archive whose members are stored or deflated, with or without zip64. Throws InputError: "unreadable_file",
/// or "bad_archive" with a message that ends in the remedy.
std::vector<ZipMember> readZipArchive(const std::filesystem::path& file, const std::string& remedy);

} // namespace tw
