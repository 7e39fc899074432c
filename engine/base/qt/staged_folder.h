#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace tw {

class FileLock;

/// Changes several files of a folder all or not at all. They are first written to a hidden folder inside it.
class StagedFolder {
public:
    /// Makes the folder if it is missing, and clears up after any export into it that was killed. Throws InputError
    /// if it cannot be written.
    explicit StagedFolder(const std::filesystem::path& folder);
    StagedFolder(const StagedFolder&) = delete;
    StagedFolder& operator=(const StagedFolder&) = delete;

    /// Removes what was staged, and any folder that it made and that stayed empty.
    ~StagedFolder();

    /// A file without contents is for the caller to write, below root().
    void add(const std::filesystem::path& relative, std::optional<std::string_view> contents);
    std::filesystem::path root() const { return stage_ / "new"; }

    /// Moves the files into place in the order added, and returns their paths. If one cannot be moved, as when
    /// Windows has it loaded, those before it are put back and WorkError names it.
    std::vector<std::filesystem::path> commit();

private:
    void makeFolders(const std::filesystem::path& folder, std::error_code& error);
    std::string openStage();
    void removeLeftovers();
    std::error_code makeWay(const std::filesystem::path& relative);
    bool restore(const std::filesystem::path& relative);

    std::filesystem::path folder_;
    std::filesystem::path stage_;
    /// Tells other exports that the stage is in use. The system drops it if this process is killed.
    std::unique_ptr<FileLock> lock_;
    std::vector<std::filesystem::path> files_;
    std::vector<std::filesystem::path> madeFolders_;
};

} // namespace tw
