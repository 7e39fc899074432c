#pragma once

#include "engine/tuning/steering/progress.h"

#include <string>

namespace tw {

/// A JSON object, as a study stores it and `control status` shows it.
std::string jsonOf(const Progress& progress);

/// A run that has said nothing, if the text is damaged.
Progress progressFromJson(const std::string& text);

} // namespace tw
