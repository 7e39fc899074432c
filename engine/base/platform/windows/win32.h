#pragma once

#include <windows.h>

#include <string>
#include <string_view>

// Private to this folder: what its Windows files share.
namespace tw {

/// The system's words for an error code, without a full stop.
std::string windowsErrorText(DWORD error = GetLastError());

/// Null where this release of Windows lacks it.
template <typename Function>
Function* systemFunction(const wchar_t* library, const char* name) {
    return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(library), name)));
}

bool writeAll(HANDLE pipe, std::string_view bytes);

} // namespace tw
