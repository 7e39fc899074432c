#include "engine/store/module_folder.h"

#include "engine/task/text.h"

#include <algorithm>
#include <regex>

namespace tw {

namespace fs = std::filesystem;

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

bool isModuleName(const fs::path& file) {
    static const std::regex pattern(R"(run\d+-\d+\.[A-Za-z0-9.]+)");
    return std::regex_match(pathText(file.filename()), pattern);
}

} // namespace tw
