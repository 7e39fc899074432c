#pragma once

#include "engine/trial/messages/run_messages.h"

#include <cstddef>
#include <string>
#include <string_view>

namespace tw {

inline constexpr std::size_t largestRemoteReply = std::size_t{8} << 20;

/// A remote runner's reply, made safe to store and show: its texts are valid and short, and none of it names a local
/// file or command. Throws WorkError, with words to follow the device's name, for what no sound runner would send.
RunReply checkedReply(const RunRequest& request, std::string_view bytes);

/// Valid UTF-8 of about that length at most, without control characters.
std::string plainLine(std::string_view bytes, std::size_t longest);

} // namespace tw
