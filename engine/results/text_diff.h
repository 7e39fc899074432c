#pragma once

#include <string>
#include <string_view>

namespace tw {

/// The hunks of a unified diff, with three lines of context. Empty if the texts differ at most in how their lines end.
std::string diffHunks(std::string_view before, std::string_view after);

} // namespace tw
