#pragma once

#include "engine/tuning/options/option_table.h"

namespace tw {

/// Changes the settings that a TOML file names. Its keys are the options' names, with underscores; its paths start
/// from its own folder. Throws InputError, with the line, for an unknown key or a bad value.
void applySettingsFile(const std::filesystem::path& file, Settings& settings);

/// The user's own settings file, which need not exist: TUNEWRIGHT_SETTINGS, or one in the system's folder for such.
std::filesystem::path defaultSettingsFile();

/// The file that the options name, or else the user's own if it exists, or else an empty path.
std::filesystem::path settingsFileOf(const TuningOptions& options);

} // namespace tw
