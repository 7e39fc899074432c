#pragma once

#include "engine/base/platform/cores.h"

#include <filesystem>
#include <vector>

// Reads Linux's /sys. The root is a parameter so that tests can describe other machines.
namespace tw {

std::vector<Core> coresFromSysfs(const std::filesystem::path& root, const std::vector<int>& ids);
std::optional<std::size_t> secondLevelCacheFromSysfs(const std::filesystem::path& root, int core);
PowerState powerFromSysfs(const std::filesystem::path& root);

} // namespace tw
