#include "engine/actions/export/export_folder.h"

#include "engine/base/error.h"
#include "engine/base/qt/file_hash.h"
#include "engine/base/text.h"

namespace tw {

namespace fs = std::filesystem;

void ExportFolder::requireNoStrangers(const std::vector<TextFile>& texts, const std::string& furtherFile) const {
    if (isExportedHeader(path / layout.header)) {
        return;
    }
    std::vector<std::string> files{layout.sharedLibrary, layout.staticLibrary, layout.importLibrary, furtherFile};
    for (const TextFile& text : texts) {
        files.push_back(text.path);
    }
    for (const std::string& file : files) {
        if (std::error_code ignored; !file.empty() && fs::exists(path / file, ignored)) {
            throw InputError("would_overwrite", concat(path / file, " is in the way, and is not from an earlier "
                                                                    "export. Choose another name or folder."));
        }
    }
}

void ExportFolder::noticeOtherSystems(std::vector<std::string>& notices) const {
    for (const Os other : {Os::Linux, Os::Windows, Os::MacOs}) {
        const fs::path file = path / LibraryLayout(name, other).sharedLibrary;
        if (std::error_code ignored; other != os && fs::exists(file, ignored)) {
            notices.push_back(concat(file, " is for another system. It was left alone, and may not match the "
                                           "new header. Give each system a folder of its own."));
        }
    }
}

void ExportFolder::record(const Study& study, const std::string& format, const std::vector<std::int64_t>& trials,
                          std::vector<std::string>& notices) const {
    try {
        study.recordExport({format, path, fileHashOf(path / layout.sharedLibrary), trials});
    } catch (const Error& error) {
        notices.push_back(concat("The export is complete, but the study could not record it. ", error.what()));
    }
}

} // namespace tw
