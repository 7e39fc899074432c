#include "engine/base/platform/work_folder.h"

#include "engine/base/error.h"
#include "engine/base/platform/links.h"
#include "engine/base/text.h"

#include <random>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view workFolderPrefix = "tunewright-work-";

bool isOrphan(const fs::path& folder) {
    std::error_code ignored;
    try {
        // The mark is made once the lock is held, so a folder that is just being set up is left alone.
        return isRealFolder(folder) && fs::exists(folder / "locked", ignored) && FileLock(folder / "lock").tryLock();
    } catch (const InputError&) {
        return false; // Another user's.
    }
}

void removeOrphans(const fs::path& parent) {
    std::error_code error;
    for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (pathText(entry->path().filename()).starts_with(workFolderPrefix) && isOrphan(entry->path())) {
            removeTree(entry->path());
        }
    }
}

} // namespace

WorkFolder::WorkFolder() {
    try {
        const fs::path parent = fs::absolute(fs::temp_directory_path());
        removeOrphans(parent);
        fs::path folder;
        do {
            folder = parent / concat(workFolderPrefix, std::random_device()());
        } while (!fs::create_directory(folder));
        path_ = folder;
        fs::permissions(path_, fs::perms::owner_all);
        // A file system without locks grants them all, and there a marked folder would pass for an orphan.
        if (lock_.emplace(path_ / "lock").tryLock() && !FileLock(path_ / "lock").tryLock()) {
            fs::create_directory(path_ / "locked");
        }
    } catch (const std::runtime_error&) {
        remove();
        throw WorkError("no_temporary_folder",
                        "No temporary folder can be made; check TMPDIR or TEMP, and the free space there.");
    }
}

void WorkFolder::remove() {
    lock_.reset();
    removeTree(path_);
}

} // namespace tw
