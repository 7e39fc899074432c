#pragma once

#include <array>
#include <string_view>
#include <sys/types.h>
#include <vector>

// Private to this folder: where Linux and macOS part ways.
namespace tw {

/// The reading and the writing end, neither of them inherited. Both are -1 on failure.
std::array<int, 2> openPipe();

/// Returns once the other end has been closed, without reading anything.
void waitForHangUp(int descriptor);

std::vector<pid_t> childrenOf(pid_t parent);
void silenceCrashes();

bool writeAll(int descriptor, std::string_view bytes);

} // namespace tw
