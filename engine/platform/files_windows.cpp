#include "engine/platform/file_lock.h"
#include "engine/platform/shared_library.h"
#include "engine/platform/system.h"
#include "engine/platform/win32.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

#include <array>

namespace tw {

std::string windowsErrorText(DWORD error) {
    std::array<wchar_t, 512> text{};
    const DWORD size = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, error, 0,
                                      text.data(), static_cast<DWORD>(text.size()), nullptr);
    const std::wstring_view words(text.data(), size);
    return size == 0 ? concat("error ", error) : pathText(words.substr(0, words.find_last_not_of(L". \r\n") + 1));
}

// Reading is enough to lock, and is all that another user's file allows.
FileLock::FileLock(const std::filesystem::path& file)
    : handle_(reinterpret_cast<std::intptr_t>(CreateFileW(file.c_str(), GENERIC_READ,
                                                          FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                                          nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr))) {
    if (reinterpret_cast<HANDLE>(handle_) == INVALID_HANDLE_VALUE) {
        const std::string reason = windowsErrorText();
        throw InputError("cannot_lock", concat("Cannot make the lock file ", file, ": ", reason,
                                               ". Use a folder that exists and that you may write to."));
    }
}

FileLock::~FileLock() {
    unlock();
    CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

bool FileLock::tryLock(Mode mode) {
    OVERLAPPED start{};
    const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (mode == Mode::Exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
    // On a file system without locks, going on is better than refusing for ever.
    return LockFileEx(reinterpret_cast<HANDLE>(handle_), flags, 0, 1, 0, &start) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

void FileLock::unlock() {
    OVERLAPPED start{};
    UnlockFileEx(reinterpret_cast<HANDLE>(handle_), 0, 1, 0, &start);
}

SharedLibrary::SharedLibrary(const std::filesystem::path& file) {
    const std::filesystem::path whole = std::filesystem::absolute(file).make_preferred();
    handle_ = LoadLibraryExW(whole.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (handle_ == nullptr) {
        throw WorkError("load_error", concat("The module cannot be loaded: ", windowsErrorText(), "."));
    }
}

SharedLibrary::~SharedLibrary() {
    FreeLibrary(static_cast<HMODULE>(handle_));
}

void* SharedLibrary::address(const std::string& name) const {
    const FARPROC found = GetProcAddress(static_cast<HMODULE>(handle_), name.c_str());
    if (found == nullptr) {
        throw WorkError("load_error", concat("The module does not export ", name, "."));
    }
    return reinterpret_cast<void*>(found);
}

std::filesystem::path pathFromEnvironment(const std::string& name) {
    std::wstring value(32768, L'\0');
    value.resize(GetEnvironmentVariableW(pathFromText(name).c_str(), value.data(), static_cast<DWORD>(value.size())));
    return value;
}

std::filesystem::path allUsersFolder() {
    const std::filesystem::path folder = pathFromEnvironment("ProgramData");
    return folder.empty() ? std::filesystem::temp_directory_path() : folder;
}

bool isOnNetwork(const std::filesystem::path& path) {
    std::wstring volume(32768, L'\0');
    return GetVolumePathNameW(path.c_str(), volume.data(), static_cast<DWORD>(volume.size())) &&
           GetDriveTypeW(volume.c_str()) == DRIVE_REMOTE;
}

} // namespace tw
