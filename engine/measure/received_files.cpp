#include "engine/measure/received_files.h"

#include "engine/platform/file_lock.h"
#include "engine/platform/process.h"
#include "engine/task/error.h"
#include "engine/task/text.h"

#include <fstream>
#include <optional>
#include <random>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folderPrefix = "tunewright-received-";

/// For systems without files in memory. Its lock tells other runners that its owner lives.
class SpareFolder {
public:
    SpareFolder() : path_(fs::temp_directory_path() / concat(folderPrefix, std::random_device()())) {
        removeOrphans(path_.parent_path());
        if (!fs::create_directory(path_)) {
            throw fs::filesystem_error("taken", std::make_error_code(std::errc::file_exists));
        }
        fs::permissions(path_, fs::perms::owner_all);
        lock_.emplace(path_ / "lock");
        lock_->tryLock();
    }

    const fs::path& path() const { return path_; }

    void remove() {
        std::error_code ignored;
        lock_.reset();
        fs::remove_all(path_, ignored);
    }

private:
    static void removeOrphans(const fs::path& parent) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
            if (pathText(entry.path().filename()).starts_with(folderPrefix) && isOrphan(entry.path())) {
                fs::remove_all(entry.path(), ignored);
            }
        }
    }

    static bool isOrphan(const fs::path& folder) {
        std::error_code ignored;
        try {
            return fs::exists(folder / "lock", ignored) && FileLock(folder / "lock").tryLock();
        } catch (const InputError&) {
            return false; // Another user's.
        }
    }

    fs::path path_;
    std::optional<FileLock> lock_;
};

const fs::path& spareFolder() {
    static SpareFolder folder;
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
