#pragma once

#include <string>
#include <string_view>

namespace tw {

/// The name of an option's field in the window: "Run timeout" for "run-timeout".
std::string labelOfOption(std::string_view name);

/// An engine message for someone who has no command line: "raise it with --run-timeout" becomes "raise it with the
/// “Run timeout” setting". Messages are stored and sent with the flags. Not for logs or commands.
std::string wordedForWindow(std::string_view message);

} // namespace tw
