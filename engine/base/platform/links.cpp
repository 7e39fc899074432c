#include "engine/base/platform/links.h"

namespace tw {

namespace fs = std::filesystem;

bool isRealFolder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored) && !isLink(path);
}

std::vector<fs::path> pathsBelow(const fs::path& folder) {
    std::vector<fs::path> paths{folder};
    for (std::size_t next = 0; next < paths.size(); ++next) {
        if (std::error_code error; isRealFolder(paths[next])) {
            for (fs::directory_iterator entry(paths[next], error), end; !error && entry != end;
                 entry.increment(error)) {
                paths.push_back(entry->path());
            }
        }
    }
    paths.erase(paths.begin());
    return paths;
}

void removeTree(const fs::path& path) {
    std::error_code error;
    const std::vector<fs::path> below = pathsBelow(path);
    for (auto one = below.rbegin(); one != below.rend(); ++one) {
        fs::remove(*one, error);
    }
    fs::remove(path, error);
}

} // namespace tw
