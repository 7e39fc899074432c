#include "engine/toolchains/files.h"

#include "engine/base/error.h"
#include "engine/base/platform/links.h"
#include "engine/base/text.h"

#include <QFile>

#include <fstream>

namespace tw {

namespace fs = std::filesystem;

std::optional<std::string> bytesOfFile(const fs::path& file) {
    QFile input(file);
    if (std::error_code absent; !fs::is_regular_file(file, absent) || !input.open(QIODevice::ReadOnly)) {
        return std::nullopt;
    }
    return input.readAll().toStdString();
}

void writeBytes(const fs::path& file, std::string_view bytes) {
    std::error_code reportedBelow;
    fs::create_directories(file.parent_path(), reportedBelow);
    std::ofstream stream(file, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) {
        throw WorkError("cannot_write", concat("Nothing can be written in ", file.parent_path(),
                                               "; check its permissions and the free space."));
    }
}

ScratchFiles::ScratchFiles(const fs::path& module, std::string_view tag)
    : stem_(concat(fs::absolute(module), ".", tag)) {
    std::error_code reportedByWriters;
    fs::create_directories(fs::absolute(module).parent_path(), reportedByWriters);
}

ScratchFiles::~ScratchFiles() {
    for (const fs::path& file : files_) {
        removeTree(file);
    }
}

fs::path ScratchFiles::name(std::string_view suffix) {
    return files_.emplace_back(pathFromText(concat(stem_, files_.size(), suffix)));
}

fs::path ScratchFiles::write(std::string_view suffix, std::string_view bytes) {
    fs::path file = name(suffix);
    writeBytes(file, bytes);
    return file;
}

fs::path ScratchFiles::folder() {
    fs::path place = name("");
    std::error_code reportedByWriters;
    fs::create_directory(place, reportedByWriters);
    return place;
}

} // namespace tw
