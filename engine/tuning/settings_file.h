#pragma once

#include "engine/tuning/option_table.h"

namespace tw {

/// Changes the settings that a TOML file names. Its keys are the options' names, with underscores; its paths start
/// from its own folder. Throws InputError, with the line, for an unknown key or a bad value.
void applySettingsFile(const std::filesystem::path& file, Settings& settings);

} // namespace tw
