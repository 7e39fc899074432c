#include "engine/store/module_folder.h"

#include "engine/task/text.h"

#include <algorithm>
#include <regex>

namespace tw {

namespace fs = std::filesystem;

namespace {

/// Follows no link, not even one in the folder's own place.
void removeEach(const fs::path& folder, const auto& isUnwanted) {
    std::error_code error;
    if (!fs::is_directory(fs::symlink_status(folder, error))) {
        return;
    }
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (std::error_code ignored; isUnwanted(*entry)) {
            fs::remove_all(entry->path(), ignored);
        }
    }
}

} // namespace

fs::path moduleFolderOf(const fs::path& study) {
    return fs::path(study) += ".modules";
}

fs::path findModule(const fs::path& study, std::string_view stored) {
    const fs::path relative = pathFromText(stored);
    if (relative.empty() || relative.has_root_path()) {
        return {};
    }
    const fs::path folder = study.parent_path();
    // The second place is for a study that was renamed together with its module folder.
    for (const fs::path& place : {folder / relative, moduleFolderOf(study) / relative.filename()}) {
        std::error_code error;
        fs::path file = fs::canonical(place, error);
        if (!error && fs::is_regular_file(file, error) &&
            std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end()) {
            return file;
        }
    }
    return {};
}

void sweepModules(const fs::path& folder, const std::set<fs::path>& keptNames, const std::set<fs::path>& inUse) {
    static const std::regex ours(R"((run\d+-\d+)\.[A-Za-z0-9.]+)");
    std::set<std::string> busy;
    for (const fs::path& module : inUse) {
        busy.insert(pathText(module.stem()));
    }
    removeEach(folder, [&](const fs::directory_entry& entry) {
        const std::string name = pathText(entry.path().filename());
        std::smatch parts;
        return !keptNames.contains(entry.path().filename()) && std::regex_match(name, parts, ours) &&
               !busy.contains(parts[1]);
    });
}

void removeLinksIn(const fs::path& folder) {
    removeEach(folder, [](const fs::directory_entry& entry) {
        std::error_code error;
        return entry.is_symlink(error);
    });
}

} // namespace tw
