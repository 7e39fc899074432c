#pragma once

#include <optional>
#include <string>

// This process's environment, which its children inherit. Change it only while no other thread reads it.
namespace tw {

std::optional<std::string> environmentVariable(const std::string& name);

/// Nothing removes the variable.
void setEnvironmentVariable(const std::string& name, const std::optional<std::string>& value);

/// Loads a library for good, where modules that are loaded later find it and its symbols. A bare name is looked for as
/// the system does. Returns the system's reason if that fails.
std::optional<std::string> loadLibraryForAll(const std::string& library);

/// Makes the libraries in a folder available to modules that are loaded later. Only Windows needs that: elsewhere a
/// module names its folders itself.
void seekLibrariesIn(const std::string& folder);

} // namespace tw
