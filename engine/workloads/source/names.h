#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tw {

/// Whether it is a name in C.
bool isIdentifier(std::string_view text);

/// Whether it names a file within a folder, and nothing else, on every system.
bool isPlainFileName(std::string_view name);

/// The name that the fewest slips of typing turn into the given one. Empty if there are no names.
std::string nearestName(std::string_view given, const std::vector<std::string>& names);

/// Ends a sentence about a wrong name: "; did you mean 'size'? Valid: name, type, size."
std::string choiceAmong(std::string_view given, const std::vector<std::string>& names);

} // namespace tw
