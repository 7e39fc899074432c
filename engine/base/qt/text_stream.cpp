#include "engine/base/qt/text_stream.h"

#include "engine/base/error.h"
#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"

#include <zlib.h>

#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr qint64 pieceBytes = 1 << 18;
/// Of each end of what was read, for telling a file that grew from one that was rewritten.
constexpr qint64 rememberedBytes = 4096;
constexpr qint64 longestMark = 4;

QByteArray bytesAt(QFile& file, qint64 offset, qint64 count) {
    return (file.isOpen() || file.open(QIODevice::ReadOnly)) && file.seek(offset) ? file.read(count) : QByteArray();
}

} // namespace

class TextStream::Inflater {
public:
    Inflater() {
        constexpr int gzipWindowBits = 16 + MAX_WBITS;
        if (inflateInit2(&stream_, gzipWindowBits) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream_); }

    void supply(QByteArray bytes) {
        input_ = std::move(bytes);
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
    }

    /// Empty once the input is used up.
    QByteArray next() {
        QByteArray output(pieceBytes, Qt::Uninitialized);
        stream_.next_out = reinterpret_cast<Bytef*>(output.data());
        stream_.avail_out = static_cast<uInt>(output.size());
        do {
            // Gzip files that were joined make one file, and zeros may pad the last.
            if (status_ == Z_STREAM_END && stream_.avail_in > 0 && *stream_.next_in != 0) {
                status_ = inflateReset(&stream_);
            }
            if (status_ != Z_OK && status_ != Z_BUF_ERROR) {
                break;
            }
            status_ = inflate(&stream_, Z_NO_FLUSH);
        } while (stream_.avail_out > 0 && stream_.avail_in > 0);
        output.chop(stream_.avail_out);
        return output;
    }

    bool isWhole() const { return status_ == Z_STREAM_END; }

private:
    z_stream stream_{};
    QByteArray input_;
    int status_ = Z_OK;
};

void openToRead(QFile& file) {
    const fs::path path = file.filesystemFileName();
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
        throw InputError("unreadable_file", concat("'", path, "' is a folder; name a file in it."));
    }
    if (!fs::is_regular_file(path, ignored) || !file.open(QIODevice::ReadOnly)) {
        throw InputError("unreadable_file",
                         concat("Cannot read '", path, "'; check that it exists and that you may read it."));
    }
}

std::size_t appendLines(const QByteArray& bytes, std::string& text, std::size_t returns) {
    if (returns == 0 && !bytes.contains('\r')) {
        text.append(bytes.constData(), bytes.size());
        return 0;
    }
    for (const char letter : bytes) {
        if (letter != '\r') {
            // Windows' text mode makes CR CR LF of a line that already ended in CR LF.
            text.append(letter == '\n' ? 0 : returns, '\n') += letter;
        }
        returns = letter == '\r' ? returns + 1 : 0;
    }
    return returns;
}

TextStream::TextStream(fs::path path) : path_(std::move(path)), file_(path_) {
    openToRead(file_);
}

TextStream::~TextStream() = default;

QByteArray TextStream::readBytes() {
    QByteArray bytes = bytesAt(file_, offset_, pieceBytes);
    if (bytes.isEmpty() || (offset_ == 0 && bytes == "\x1f")) {
        file_.close();
        return {};
    }
    std::error_code ignored;
    modified_ = fs::last_write_time(path_, ignored);
    firstBytes_ += bytes.left(rememberedBytes - firstBytes_.size());
    lastBytes_ = (lastBytes_ + bytes.right(rememberedBytes)).right(rememberedBytes);
    if (offset_ == 0 && bytes.startsWith("\x1f\x8b")) {
        inflater_ = std::make_unique<Inflater>();
    }
    offset_ += bytes.size();
    return bytes;
}

bool TextStream::read(std::string& text) {
    QByteArray bytes = inflater_ ? inflater_->next() : QByteArray();
    if (bytes.isEmpty()) {
        bytes = readBytes();
        if (bytes.isEmpty()) {
            return false;
        }
        if (inflater_) {
            inflater_->supply(std::move(bytes));
            bytes = inflater_->next();
        }
    }
    undecoded_ += bytes;
    if (decoder_ || undecoded_.size() >= longestMark) {
        decode(text);
    }
    return true;
}

void TextStream::decode(std::string& text) {
    if (!decoder_) {
        decoder_ = decoderFor(undecoded_);
    }
    const QString letters = decoder_->decode(undecoded_);
    undecoded_.clear();
    returns_ = appendLines(encoder_(letters), text, returns_);
}

void TextStream::finish(std::string& text) {
    decode(text);
    text.append(std::exchange(returns_, 0), '\n');
}

bool TextStream::wasRewritten() const {
    QFile file(path_);
    std::error_code error;
    if (offset_ == 0 || !file.open(QIODevice::ReadOnly)) {
        return false;
    }
    return (file.size() == offset_ && fs::last_write_time(path_, error) != modified_) ||
           bytesAt(file, 0, firstBytes_.size()) != firstBytes_ ||
           bytesAt(file, offset_ - lastBytes_.size(), lastBytes_.size()) != lastBytes_;
}

bool TextStream::isCutShort() const {
    return inflater_ && !inflater_->isWhole();
}

} // namespace tw
