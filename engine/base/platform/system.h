#pragma once

#include "engine/base/platform/host.h"

#include <cstdint>
#include <filesystem>
#include <string>

// Private to this folder: what its portable files need from those of one system or one CPU.
namespace tw {

/// Empty if unknown.
std::string nameFromCpu();
std::string cpuNameFromSystem();

std::int64_t ownProcessId();

/// A signal's name or an exception's code, then its meaning in brackets if that is known.
std::string crashText(int code);

/// Does what was given to atHangUp. Of threads that call it, only the first returns.
void performLastAct();

/// A local folder that every user may create files in.
std::filesystem::path allUsersFolder();

/// The path must exist.
bool isOnNetwork(const std::filesystem::path& path);

} // namespace tw
