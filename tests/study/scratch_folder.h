#pragma once

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace tw::test {

inline std::string contentsOf(const std::filesystem::path& file) {
    std::ostringstream contents;
    contents << std::ifstream(file, std::ios::binary).rdbuf();
    return contents.str();
}

inline void writeFile(const std::filesystem::path& file, const std::string& contents) {
    std::filesystem::create_directories(std::filesystem::absolute(file).parent_path());
    std::ofstream(file, std::ios::binary) << contents;
}

/// The code of the Error that the call throws, or "none".
template <typename Call>
std::string errorCodeOf(const Call& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.code();
    }
    return "none";
}

/// A temporary folder whose path has spaces, accents and CJK.
class ScratchFolder {
public:
    ScratchFolder()
        : path_(std::filesystem::canonical(pathFromText(root_.path().toStdString())) /
                pathFromText("mes études 研究")) {
        std::filesystem::create_directory(path_);
    }

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / pathFromText(name); }

    /// Every file and folder in it with its contents, for telling that nothing was changed or left behind.
    std::map<std::filesystem::path, std::string> snapshot() const {
        std::map<std::filesystem::path, std::string> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(path_)) {
            files[entry.path()] = entry.is_regular_file() ? contentsOf(entry.path()) : "";
        }
        return files;
    }

private:
    QTemporaryDir root_;
    std::filesystem::path path_;
};

} // namespace tw::test
