#include "engine/runner/received_files.h"

#include "engine/base/error.h"
#include "engine/base/platform/process.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"

#include <fstream>

namespace tw {
namespace {

namespace fs = std::filesystem;

/// For systems without files in memory.
const fs::path& spareFolder() {
    static WorkFolder folder;
    atHangUp([] { folder.remove(); });
    return folder.path();
}

} // namespace

void ReceivedFiles::apply(const FileNote& note) {
    if (const auto* piece = std::get_if<FilePiece>(&note)) {
        append(*piece);
    } else {
        forget(std::get<ForgetFile>(note).file);
    }
}

void ReceivedFiles::append(const FilePiece& piece) {
    File& file = files_[concat(piece.file)];
    if (file.path.empty()) {
        // Windows adds a suffix of its own to a library's name that has none.
        file.path = file.memory.path().empty() ? spareFolder() / concat(piece.file, ".bin") : file.memory.path();
    }
    std::ofstream stream(file.path, std::ios::binary | std::ios::app);
    stream << piece.bytes << std::flush;
    file.whole = file.whole && stream.good();
}

void ReceivedFiles::forget(std::uint32_t number) {
    const auto taken = files_.extract(concat(number));
    if (taken && taken.mapped().memory.path().empty()) {
        std::error_code ignored;
        fs::remove(taken.mapped().path, ignored);
    }
}

fs::path ReceivedFiles::pathOf(const fs::path& number) const {
    const auto found = files_.find(pathText(number));
    if (found == files_.end() || !found->second.whole) {
        throw WorkError("no_room", "The device could not store a file that it was sent; free some of its memory or of "
                                   "its temporary folder.");
    }
    return found->second.path;
}

} // namespace tw
