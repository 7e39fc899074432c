#include "engine/actions/inspect/source_files.h"

#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/files.h"
#include "engine/trial/messages/bounded_log.h"

#include <algorithm>

namespace tw {
namespace {

/// By the file system and not by spelling, which compilers change.
bool liesUnderFolder(std::filesystem::path file, const std::filesystem::path& folder) {
    std::error_code unknown;
    while (file.has_relative_path()) {
        file = file.parent_path();
        if (std::filesystem::equivalent(file, folder, unknown)) {
            return true;
        }
    }
    return false;
}

} // namespace

std::filesystem::path fileNamedBy(const std::string& name, const SourceBuild& build) {
    return name.empty() ? std::filesystem::path()
                        : (build.mainSource().parent_path() / pathFromText(name)).lexically_normal();
}

bool isGenerated(const std::filesystem::path& file, const SourceBuild& build) {
    return !build.wrapped.empty() && liesUnderFolder(file, build.module.parent_path());
}

bool isUsersFile(const std::filesystem::path& file, const SourceBuild& build) {
    return liesUnderFolder(file, build.mainSource().parent_path()) ||
           std::ranges::any_of(withIncludeFlagsAsPaths(build).includePaths,
                               [&](const std::filesystem::path& folder) { return liesUnderFolder(file, folder); });
}

std::optional<std::string> textOfFile(const std::filesystem::path& file) {
    constexpr std::uintmax_t mostBytes = 4 << 20;
    std::error_code absent;
    const std::optional<std::string> bytes =
        std::filesystem::file_size(file, absent) <= mostBytes ? bytesOfFile(file) : std::nullopt;
    return bytes ? std::optional(validText(*bytes)) : std::nullopt;
}

} // namespace tw
