#pragma once

#include <toml++/toml.h>

#include <filesystem>

namespace tw {

/// Whether it is JSON with a KernelSpecification.
bool isT1Kernel(const std::filesystem::path& file);

/// The kernel file that says the same. Throws InputError.
toml::table kernelTableOfT1(const std::filesystem::path& file);

} // namespace tw
