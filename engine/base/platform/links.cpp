#include "engine/base/platform/links.h"

namespace tw {

namespace fs = std::filesystem;

bool isRealFolder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored) && !isLink(path);
}

void removeTree(const fs::path& path) {
    std::error_code error;
    if (isRealFolder(path)) {
        for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
            removeTree(entry->path());
        }
    }
    fs::remove(path, error);
}

} // namespace tw
