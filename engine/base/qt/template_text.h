#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tw {

using Fields = std::map<std::string, std::string>;

/// Replaces each @KEY@. A value is never searched for further keys.
std::string filled(std::string_view form, const Fields& fields);

/// Text from a study or a model can neither end a C comment nor upset a compiler that does not read UTF-8.
std::string commentText(const std::string& raw);

/// As one argument for CMake in which nothing has a meaning: no variable, no list and no generator expression.
std::string cmakeWord(std::string_view text);

} // namespace tw
