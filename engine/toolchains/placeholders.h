#pragma once

#include "engine/toolchains/tool_process.h"

#include <functional>
#include <string>
#include <string_view>

// The placeholders of a user's build command, such as {output}. "{{" and "}}" stand for braces.
namespace tw {

/// Throws InputError for an unknown placeholder, a stray brace, or a list that is not a word of its own.
void checkPlaceholders(const Words& command);

/// Whether the command has a placeholder whose name starts so.
bool usesPlaceholder(const Words& command, std::string_view prefix);

/// Whether the command passes a config on to its tool, as an own kernel needs.
bool passesKnobs(const Words& command);

/// A list becomes as many words as it has. Values are not searched for further placeholders.
Words expandPlaceholders(const Words& command, const std::function<Words(const std::string& name)>& valueOf);

} // namespace tw
