#pragma once

#include "engine/trial/target.h"

#include <filesystem>
#include <string>
#include <vector>

// Libraries for any system, from objects that need nothing but perhaps BLAS. No SDK is used. Both throw WorkError.
namespace tw {

struct SharedLink {
    Target target;
    /// Each object file's bytes. With none, only the import library is written.
    std::vector<std::string> objects;
    std::vector<std::string> exports;
    std::filesystem::path output;
    /// Windows only; empty for none.
    std::filesystem::path importLibrary;
    /// The BLAS library that the objects call, as blasOn names it; empty for none.
    std::string blas;
};

/// For SharedLink::blas, where a kernel calls BLAS. Throws InputError if the system has none of its own, and none is
/// named.
std::string requiredBlas(Os os, const std::string& named);

void linkShared(const SharedLink& link);
void linkStatic(const Target& target, const std::vector<std::string>& objects, const std::filesystem::path& output);

} // namespace tw
