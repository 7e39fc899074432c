#pragma once

#include "engine/trial/target.h"

#include <filesystem>
#include <string>
#include <vector>

// Libraries for any system, from objects that need nothing else. No SDK is used. Both throw WorkError.
namespace tw {

struct SharedLink {
    Target target;
    /// Each object file's bytes. With none, only the import library is written.
    std::vector<std::string> objects;
    std::vector<std::string> exports;
    std::filesystem::path output;
    /// Windows only; empty for none.
    std::filesystem::path importLibrary;
};

void linkShared(const SharedLink& link);
void linkStatic(const Target& target, const std::vector<std::string>& objects, const std::filesystem::path& output);

} // namespace tw
