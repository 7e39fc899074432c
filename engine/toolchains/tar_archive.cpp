#include "engine/toolchains/tar_archive.h"

#include "engine/base/error.h"
#include "engine/base/platform/links.h"
#include "engine/base/text.h"
#include "engine/toolchains/tool_process.h"

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// Names must start with a dot, or GNU tar takes a drive for a host.
void runTar(const fs::path& folder, Words words, std::string_view failure) {
    words.insert(words.begin(), pathText(findTar()));
    // The variable could tell GNU tar to obey a member's path wherever it leads.
    const ToolResult result = runTool({words, {{"TAR_OPTIONS", ""}}, folder, std::nullopt});
    if (!result.failure.empty()) {
        throw WorkError("bad_archive", concat(failure, ": tar ", result.failure, ", saying \"",
                                              trimmed(split(result.printed, '\n').front()), "\"."));
    }
}

void collectObjects(const fs::path& folder, Paths& objects) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const fs::path& path = entry.path();
        const std::string name = pathText(path.filename());
        // macOS's tar adds a ._NAME beside each file.
        const bool namesObject = (name.ends_with(".o") || name.ends_with(".obj")) && !name.starts_with("._");
        if (isRealFolder(path)) {
            collectObjects(path, objects);
        } else if (namesObject && !isLink(path) && fs::is_regular_file(path, ignored)) {
            objects.push_back(path);
        }
    }
}

} // namespace

fs::path findTar() {
    fs::path program = findTool("tar");
    if (program.empty()) {
        throw WorkError("missing_tool",
                        "Archives need the system's tar program, which was not found; put it on the PATH.");
    }
    return program;
}

bool looksLikeTar(std::string_view bytes) {
    constexpr std::size_t magicOffset = 257;
    return bytes.starts_with("\x1f\x8b") || bytes.substr(std::min(magicOffset, bytes.size())).starts_with("ustar");
}

void packTar(const fs::path& archive, const Paths& files) {
    Words words = {"-cf", concat("./", archive.filename())};
    for (const fs::path& file : files) {
        words.push_back(concat("./", file.filename()));
    }
    runTar(archive.parent_path(), words, "The archive cannot be written");
}

Paths unpackObjects(const fs::path& archive, const fs::path& folder) {
    runTar(folder, {"-xof", concat("../", archive.filename())}, "The archive cannot be unpacked");
    Paths objects;
    collectObjects(folder, objects);
    if (objects.empty()) {
        throw WorkError("bad_archive", "The tar archive holds no file whose name ends in .o or .obj.");
    }
    std::ranges::sort(objects);
    return objects;
}

} // namespace tw
