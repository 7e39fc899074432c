#pragma once

#include "engine/actions/export/library_files.h"
#include "engine/study/study.h"

namespace tw {

/// The folder that a library of kernels, or a whole model, is exported to.
struct ExportFolder {
    ExportFolder(const std::filesystem::path& folder, const std::string& name, Os os)
        : path(std::filesystem::absolute(folder)), name(name), os(os), layout(name, os) {}

    /// Only an earlier export of the same name may be replaced. Throws InputError.
    void requireNoStrangers(const std::vector<TextFile>& texts, const std::string& furtherFile = {}) const;

    void noticeOtherSystems(std::vector<std::string>& notices) const;

    /// A study that cannot be written is no more than a notice.
    void record(const Study& study, const std::string& format, const std::vector<std::int64_t>& trials,
                std::vector<std::string>& notices) const;

    std::filesystem::path path;
    std::string name;
    Os os;
    LibraryLayout layout;
};

} // namespace tw
