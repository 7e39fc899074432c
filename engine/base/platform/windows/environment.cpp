#include "engine/base/platform/environment.h"
#include "engine/base/platform/windows/win32.h"
#include "engine/base/text.h"

namespace tw {

std::optional<std::string> environmentVariable(const std::string& name) {
    std::wstring value(32768, L'\0');
    SetLastError(ERROR_SUCCESS);
    value.resize(GetEnvironmentVariableW(pathFromText(name).c_str(), value.data(), static_cast<DWORD>(value.size())));
    return GetLastError() == ERROR_ENVVAR_NOT_FOUND ? std::nullopt : std::optional(pathText(value));
}

void setEnvironmentVariable(const std::string& name, const std::optional<std::string>& value) {
    SetEnvironmentVariableW(pathFromText(name).c_str(), value ? pathFromText(*value).c_str() : nullptr);
}

std::optional<std::string> loadLibraryForAll(const std::string& library) {
    // A module that imports a DLL by its name gets the one that is loaded already.
    const std::filesystem::path file = pathFromText(library).make_preferred();
    if (LoadLibraryExW(file.c_str(), nullptr, file.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0) == nullptr) {
        return windowsErrorText();
    }
    return std::nullopt;
}

void seekLibrariesIn(const std::string& folder) {
    const std::string entry = pathText(pathFromText(folder).make_preferred());
    std::vector<std::string> path = split(environmentVariable("PATH").value_or(""), ';');
    std::erase(path, entry);
    setEnvironmentVariable("PATH", concat(entry, ";", join(path, ";")));
}

} // namespace tw
