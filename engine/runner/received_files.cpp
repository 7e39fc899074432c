#include "engine/runner/received_files.h"

#include "engine/base/error.h"
#include "engine/base/platform/process.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/text.h"

#include <fstream>

namespace tw {

namespace fs = std::filesystem;

const fs::path& spareFolder() {
    static WorkFolder folder;
    atHangUp([] { folder.remove(); });
    return folder.path();
}

void ReceivedFiles::apply(const FileNote& note) {
    File& file = files_[concat(note.file)];
    if (file.path.empty()) {
        // Windows adds a suffix of its own to a library's name that has none.
        file.path = file.memory.path().empty() ? spareFolder() / concat(note.file, ".bin") : file.memory.path();
    }
    if (note.bytes) {
        std::ofstream stream(file.path, std::ios::binary | std::ios::app);
        stream << *note.bytes << std::flush;
        file.whole = file.whole && stream.good();
        return;
    }
    if (std::error_code ignored; file.memory.path().empty()) {
        fs::remove(file.path, ignored);
    }
    files_.erase(concat(note.file));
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
