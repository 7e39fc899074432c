#pragma once

#include <windows.h>

#include <string>
#include <string_view>

// Private to this folder: what its Windows files share.
namespace tw {

/// The system's words for an error code, without a full stop.
std::string windowsErrorText(DWORD error = GetLastError());

bool writeAll(HANDLE pipe, std::string_view bytes);

} // namespace tw
