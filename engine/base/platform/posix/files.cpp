#include "engine/base/error.h"
#include "engine/base/platform/file_lock.h"
#include "engine/base/platform/host.h"
#include "engine/base/platform/links.h"
#include "engine/base/platform/placard.h"
#include "engine/base/platform/shared_library.h"
#include "engine/base/platform/system.h"
#include "engine/base/text.h"

#include <cerrno>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace tw {
namespace {

constexpr mode_t readableByAll = 0644;

/// The file may be another user's, in a folder that everyone can write to.
int openLockFile(const std::filesystem::path& file) {
    constexpr int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    if (const int made = open(file.c_str(), flags | O_RDWR | O_CREAT | O_EXCL, readableByAll); made >= 0) {
        fchmod(made, readableByAll);
        return made;
    }
    if (errno != EEXIST) {
        return -1;
    }
    // NFS gives an exclusive lock only to a writer.
    const int writable = open(file.c_str(), flags | O_RDWR);
    return writable >= 0 ? writable : open(file.c_str(), flags | O_RDONLY);
}

[[noreturn]] void refuseLockFile(const std::filesystem::path& file) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError("cannot_lock", concat("Cannot make the lock file ", file, ": ", reason,
                                           ". Use a folder that exists and that you may write to."));
}

} // namespace

FileLock::FileLock(const std::filesystem::path& file) : handle_(openLockFile(file)) {
    if (handle_ < 0) {
        refuseLockFile(file);
    }
}

FileLock::~FileLock() {
    // Closing alone would leave it locked while a child that is just starting still shares the descriptor.
    unlock();
    close(static_cast<int>(handle_));
}

bool FileLock::tryLock() {
    // On a file system without locks, going on is better than refusing for ever.
    return flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB) == 0 || (errno != EWOULDBLOCK && errno != EINTR);
}

void FileLock::unlock() {
    flock(static_cast<int>(handle_), LOCK_UN);
}

Placard::Placard(std::filesystem::path file)
    : file_(std::move(file)), handle_(open(file_.c_str(), O_CLOEXEC | O_RDWR | O_CREAT | O_EXCL, readableByAll)) {
    if (handle_ < 0) {
        refuseLockFile(file_);
    }
    fchmod(static_cast<int>(handle_), readableByAll);
    // Readers try the lock only once there is a text, so it is free.
    flock(static_cast<int>(handle_), LOCK_EX | LOCK_NB);
}

Placard::~Placard() {
    unlink(file_.c_str());
    close(static_cast<int>(handle_));
}

void Placard::write(std::string_view text) {
    // On a full disk, going on unseen is better than failing.
    [[maybe_unused]] const ssize_t written = pwrite(static_cast<int>(handle_), text.data(), text.size(), 0);
}

std::string Placard::read(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_CLOEXEC | O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) {
        return {};
    }
    std::string text(longestText, '\0');
    const ssize_t size = pread(descriptor, text.data(), text.size(), 0);
    text.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
    if (!text.empty() && flock(descriptor, LOCK_SH | LOCK_NB) == 0) {
        unlink(file.c_str());
        text.clear();
    }
    close(descriptor);
    return text;
}

std::int64_t ownProcessId() {
    return getpid();
}

SharedLibrary::SharedLibrary(const std::filesystem::path& file)
    : handle_(dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
        // The reason begins with the path, which would keep equal failures from reading alike.
        std::string reason = dlerror();
        if (const std::string prefix = concat(std::filesystem::absolute(file), ": "); reason.starts_with(prefix)) {
            reason.erase(0, prefix.size());
        }
        throw WorkError("load_error", concat("The module cannot be loaded: ", reason, "."));
    }
}

SharedLibrary::SharedLibrary(const OfSystem& library) : handle_(dlopen(library.name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
        throw WorkError("load_error", std::string(dlerror()));
    }
}

SharedLibrary::~SharedLibrary() {
    dlclose(handle_);
}

void* SharedLibrary::address(const std::string& name) const {
    void* found = dlsym(handle_, name.c_str());
    if (found == nullptr) {
        throw WorkError("load_error", concat("The module does not export ", name, "."));
    }
    return found;
}

bool isLink(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_symlink(path, ignored);
}

void requireRoomInPath(const std::filesystem::path& /*path*/, std::size_t /*room*/) {}

std::filesystem::path allUsersFolder() {
#ifdef __ANDROID__
    return "/data/local/tmp";
#else
    // Not TMPDIR, which differs from user to user.
    return "/tmp";
#endif
}

} // namespace tw
