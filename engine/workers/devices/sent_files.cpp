#include "engine/workers/devices/sent_files.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/messages/frame.h"
#include "engine/trial/messages/wire.h"

#include <QFile>

#include <algorithm>
#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

std::string frameOf(const FileNote& note) {
    return framed(FrameKind::Note, toWire(note));
}

void appendPieces(const fs::path& path, std::uint32_t number, std::string& frames) {
    constexpr qint64 pieceBytes = 1 << 20;
    QFile file(path);
    std::error_code ignored;
    const bool opened = fs::is_regular_file(path, ignored) && file.open(QIODevice::ReadOnly);
    do {
        frames += opened ? frameOf({number, file.read(pieceBytes).toStdString()}) : "";
        if (!opened || file.error() != QFile::NoError) {
            throw WorkError("load_error", concat(path, " cannot be read, so it was not sent to the device."));
        }
    } while (!file.atEnd());
}

} // namespace

std::string SentFiles::framesFor(const RunRequest& request) {
    SentFiles after = *this;
    std::string frames;
    std::set<std::uint32_t> needed;
    const std::string payload = encode(request, [&](const fs::path& path) {
        return pathFromText(concat(*needed.insert(after.send(path, frames)).first));
    });
    after.forgetOldest(needed.size(), frames);
    frames += framed(FrameKind::Request, payload);
    *this = std::move(after);
    return frames;
}

std::uint32_t SentFiles::send(const fs::path& path, std::string& frames) {
    std::error_code ignored;
    const File present{path, fs::file_size(path, ignored), fs::last_write_time(path, ignored), lastNumber_ + 1};
    const auto known = std::ranges::find_if(files_, [&](const File& file) {
        return file.bytes == present.bytes && file.changed == present.changed && file.path == path;
    });
    if (known != files_.end()) {
        files_.splice(files_.begin(), files_, known);
    } else {
        appendPieces(path, ++lastNumber_, frames);
        files_.push_front(present);
    }
    return files_.front().number;
}

void SentFiles::forgetOldest(std::size_t needed, std::string& frames) {
    std::size_t count = 0;
    std::uintmax_t bytes = 0;
    for (auto file = std::next(files_.begin(), static_cast<std::ptrdiff_t>(needed)); file != files_.end();) {
        bytes += file->bytes;
        if (++count > keptFiles || bytes > keptBytes) {
            frames += frameOf({file->number, std::nullopt});
            file = files_.erase(file);
        } else {
            ++file;
        }
    }
}

} // namespace tw
