#pragma once

#include <string>

// Which programs' commands the user has seen and agreed to run. Any thread may ask.
namespace tw::ui {

/// They are as commandsToShow() gives them, so any change makes them new. No commands need no trust.
bool areTrusted(const std::string& commands);
void trustCommands(const std::string& commands);

} // namespace tw::ui
