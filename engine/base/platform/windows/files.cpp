#include "engine/base/error.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/links.h"
#include "engine/base/platform/placard.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/platform/system.h"
#include "engine/base/platform/windows/win32.h"
#include "engine/base/text.h"

#include <array>
#include <utility>

namespace tw {
namespace {

std::string_view adviceOnLoad(DWORD error) {
    // Older MinGW headers lack these.
    constexpr DWORD virusInfected = 225;
    constexpr DWORD virusDeleted = 226;
    constexpr DWORD applicationControl = 4551;
    switch (error) {
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case virusInfected:
    case virusDeleted:
        return " A virus scanner may have blocked it; exclude the study's folder from scanning.";
    case ERROR_ACCESS_DISABLED_BY_POLICY:
    case applicationControl:
        return " Smart App Control or a policy forbids unsigned code here; time the kernels on another device.";
    default:
        return "";
    }
}

[[noreturn]] void refuseLockFile(const std::filesystem::path& file) {
    const std::string reason = windowsErrorText();
    throw InputError("cannot_lock", concat("Cannot make the lock file ", file, ": ", reason,
                                           ". Use a folder that exists and that you may write to."));
}

HANDLE openToRead(const std::filesystem::path& file, DWORD sharing) {
    return CreateFileW(file.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE | sharing, nullptr,
                       OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
}

} // namespace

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
        refuseLockFile(file);
    }
}

FileLock::~FileLock() {
    unlock();
    CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

bool FileLock::tryLock() {
    OVERLAPPED start{};
    constexpr DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | LOCKFILE_EXCLUSIVE_LOCK;
    // On a file system without locks, going on is better than refusing for ever.
    return LockFileEx(reinterpret_cast<HANDLE>(handle_), flags, 0, 1, 0, &start) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

void FileLock::unlock() {
    OVERLAPPED start{};
    UnlockFileEx(reinterpret_cast<HANDLE>(handle_), 0, 1, 0, &start);
}

Placard::Placard(std::filesystem::path file)
    : file_(std::move(file)), handle_(reinterpret_cast<std::intptr_t>(CreateFileW(
                                  file_.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                                  CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr))) {
    if (reinterpret_cast<HANDLE>(handle_) == INVALID_HANDLE_VALUE) {
        refuseLockFile(file_);
    }
}

Placard::~Placard() {
    CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

void Placard::write(std::string_view text) {
    OVERLAPPED start{};
    DWORD written = 0;
    WriteFile(reinterpret_cast<HANDLE>(handle_), text.data(), static_cast<DWORD>(text.size()), &written, &start);
}

std::string Placard::read(const std::filesystem::path& file) {
    // It opens without sharing writes only if its writer is gone, as after a power cut.
    if (const HANDLE alone = openToRead(file, 0); alone != INVALID_HANDLE_VALUE) {
        CloseHandle(alone);
        DeleteFileW(file.c_str());
        return {};
    }
    const HANDLE shared = openToRead(file, FILE_SHARE_WRITE);
    if (shared == INVALID_HANDLE_VALUE) {
        return {};
    }
    std::string text(longestText, '\0');
    DWORD size = 0;
    ReadFile(shared, text.data(), static_cast<DWORD>(text.size()), &size, nullptr);
    CloseHandle(shared);
    text.resize(size);
    return text;
}

std::int64_t ownProcessId() {
    return GetCurrentProcessId();
}

SharedLibrary::SharedLibrary(const std::filesystem::path& file) {
    const std::filesystem::path whole = std::filesystem::absolute(file).make_preferred();
    // A virus scanner holds a new file for a moment.
    constexpr int attempts = 20;
    for (int attempt = 1; (handle_ = LoadLibraryExW(whole.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH)) == nullptr;
         ++attempt) {
        const DWORD error = GetLastError();
        if (error != ERROR_SHARING_VIOLATION || attempt == attempts) {
            throw WorkError("load_error",
                            concat("The module cannot be loaded: ", windowsErrorText(error), ".", adviceOnLoad(error)));
        }
        Sleep(50);
    }
}

SharedLibrary::SharedLibrary(const OfSystem& library) {
    const std::filesystem::path named = pathFromText(library.name);
    const std::filesystem::path file =
        named.has_parent_path() ? std::filesystem::absolute(named).make_preferred() : named;
    if (file.is_absolute()) {
        seekLibrariesIn(pathText(file.parent_path())); // NVRTC opens a second library by its name.
    }
    handle_ = LoadLibraryExW(file.c_str(), nullptr,
                             file.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : LOAD_LIBRARY_SEARCH_SYSTEM32);
    if (handle_ == nullptr) {
        throw WorkError("load_error", concat(library.name, ": ", windowsErrorText()));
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

bool isLink(const std::filesystem::path& path) {
    const HANDLE file = CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                    OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    FILE_ATTRIBUTE_TAG_INFO info{};
    GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info);
    CloseHandle(file);
    // OneDrive's files are reparse points too, but name no other file.
    return (info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(info.ReparseTag);
}

void requireRoomInPath(const std::filesystem::path& path, std::size_t room) {
    auto* const areLongPathsEnabled = systemFunction<BOOLEAN NTAPI()>(L"ntdll", "RtlAreLongPathsEnabled");
    std::error_code ignored;
    if (std::filesystem::absolute(path, ignored).native().size() + room >= MAX_PATH && areLongPathsEnabled != nullptr &&
        areLongPathsEnabled() == FALSE) {
        throw InputError("path_too_long",
                         concat("'", path, "' is too long for Windows. Keep the path under ", MAX_PATH - room,
                                " characters, or turn on the system's LongPathsEnabled setting."));
    }
}

std::filesystem::path allUsersFolder() {
    const std::filesystem::path folder = pathFromText(environmentVariable("ProgramData").value_or(""));
    return folder.empty() ? std::filesystem::temp_directory_path() : folder;
}

bool isOnNetwork(const std::filesystem::path& path) {
    std::wstring volume(32768, L'\0');
    return GetVolumePathNameW(path.c_str(), volume.data(), static_cast<DWORD>(volume.size())) &&
           GetDriveTypeW(volume.c_str()) == DRIVE_REMOTE;
}

} // namespace tw
