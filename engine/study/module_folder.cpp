#include "engine/study/module_folder.h"

#include "engine/base/platform/links.h"
#include "engine/base/text.h"
#include "engine/trial/messages/program_messages.h"

#include <regex>

namespace tw {

namespace fs = std::filesystem;

namespace {

/// Follows no link, not even one in the folder's own place.
void removeEach(const fs::path& folder, const auto& isUnwanted) {
    if (!isRealFolder(folder)) {
        return;
    }
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (isUnwanted(entry->path())) {
            removeTree(entry->path());
        }
    }
}

/// `fs::canonical` leaves links in a path under MinGW.
bool liesWithin(const fs::path& folder, fs::path file) {
    while (file != folder && file.has_relative_path() && !isLink(file)) {
        file = file.parent_path();
    }
    return file == folder;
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
        if (!error && (fs::is_regular_file(file, error) || file.extension() == programModuleSuffix) &&
            liesWithin(folder, file)) {
            return file;
        }
    }
    return {};
}

void sweepModules(const fs::path& folder, const std::set<fs::path>& keptNames, const std::set<fs::path>& inUse) {
    static const std::regex ours(R"((run\d+-\d+)\.[A-Za-z0-9.]+)");
    static const std::regex buildFolder(R"(.*\.(part\d+|dir))");
    std::set<std::string> busy;
    for (const fs::path& module : inUse) {
        busy.insert(pathText(module.stem()));
    }
    removeEach(folder, [&](const fs::path& entry) {
        const std::string name = pathText(entry.filename());
        std::smatch parts;
        return !keptNames.contains(entry.filename()) && std::regex_match(name, parts, ours) &&
               !busy.contains(parts[1]) && (!isRealFolder(entry) || std::regex_match(name, buildFolder));
    });
}

void removeLinksIn(const fs::path& folder) {
    removeEach(folder, isLink);
}

} // namespace tw
