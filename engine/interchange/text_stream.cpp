#include "engine/interchange/text_stream.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <QStringDecoder>
#include <zlib.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t pieceBytes = 1 << 18;
/// Of each end of what was read, for telling a file that grew from one that was rewritten.
constexpr std::size_t rememberedBytes = 4096;
/// Enough to tell every encoding apart.
constexpr std::size_t signatureBytes = 4;

std::string bytesAt(std::ifstream& file, std::uintmax_t offset, std::size_t count) {
    // Most looks at a growing file find little or nothing, and should not fill a whole piece with zeros.
    const auto start = static_cast<std::streamoff>(offset);
    const std::streamoff left = std::streamoff(file.seekg(0, std::ios::end).tellg()) - start;
    file.clear();
    const bool ended = file.seekg(start).peek() == std::ifstream::traits_type::eof();
    std::string bytes(ended ? 0 : left > 0 ? std::min(count, static_cast<std::size_t>(left)) : count, '\0');
    file.read(bytes.data(), std::ssize(bytes));
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    file.clear();
    return bytes;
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

    void supply(std::string bytes) {
        input_ = std::move(bytes);
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
    }

    /// Empty once the input is used up.
    std::string next() {
        std::string output(pieceBytes, '\0');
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
        output.resize(output.size() - stream_.avail_out);
        return output;
    }

    bool isWhole() const { return status_ == Z_STREAM_END; }

private:
    z_stream stream_{};
    std::string input_;
    int status_ = Z_OK;
};

class TextStream::Decoder {
public:
    void append(std::string bytes, std::string& text) {
        if (!started_) {
            start_ += bytes;
            if (start_.size() < signatureBytes) {
                return;
            }
            bytes = std::exchange(start_, {});
            chooseEncoding(bytes);
        }
        if (unicode_) {
            bytes = toUtf8(bytes);
        }
        if (returns_ == 0 && bytes.find('\r') == std::string::npos) {
            text += bytes;
            return;
        }
        for (const char letter : bytes) {
            if (letter == '\r') {
                ++returns_;
                continue;
            }
            // Windows' text mode makes CR CR LF of a line that already ended in CR LF.
            text.append(letter == '\n' ? 0 : returns_, '\n');
            text += letter;
            returns_ = 0;
        }
    }

    void finish(std::string& text) {
        if (!started_ && !start_.empty()) {
            chooseEncoding(start_);
            append(std::exchange(start_, {}), text);
        }
        text.append(std::exchange(returns_, 0), '\n');
    }

private:
    /// Takes UTF-8's byte order mark off; a decoder does so for the others.
    void chooseEncoding(std::string& bytes) {
        started_ = true;
        auto encoding = QStringConverter::encodingForData(QByteArrayView(bytes.data(), std::ssize(bytes)));
        if (!encoding && bytes.size() > 1 && (bytes[0] == 0) != (bytes[1] == 0)) {
            encoding = bytes[0] == 0 ? QStringConverter::Utf16BE : QStringConverter::Utf16LE;
        }
        if (encoding == QStringConverter::Utf8) {
            bytes.erase(0, 3);
        } else if (encoding) {
            unicode_.emplace(*encoding);
        }
    }

    std::string toUtf8(const std::string& bytes) {
        QString letters = halfPair_ + QString(unicode_->decode(QByteArrayView(bytes.data(), std::ssize(bytes))));
        halfPair_ = !letters.isEmpty() && letters.back().isHighSurrogate() ? letters.right(1) : QString();
        letters.chop(halfPair_.size());
        return letters.toStdString();
    }

    bool started_ = false;
    std::string start_;
    std::optional<QStringDecoder> unicode_;
    QString halfPair_;
    /// Carriage returns whose meaning depends on what follows.
    std::size_t returns_ = 0;
};

TextStream::TextStream(fs::path path) : path_(std::move(path)), decoder_(std::make_unique<Decoder>()) {
    std::error_code ignored;
    if (fs::is_directory(path_, ignored)) {
        throw InputError("unreadable_file", concat("'", path_, "' is a folder; name a file in it."));
    }
    if (fs::is_regular_file(path_, ignored)) {
        file_.open(path_, std::ios::binary);
    }
    if (!file_.is_open()) {
        throw InputError("unreadable_file",
                         concat("Cannot read '", path_, "'; check that it exists and that you may read it."));
    }
}

TextStream::~TextStream() = default;

bool TextStream::readBytes(std::string& bytes) {
    if (!file_.is_open()) {
        file_.open(path_, std::ios::binary);
    }
    bytes = bytesAt(file_, offset_, pieceBytes);
    if (bytes.empty() || (offset_ == 0 && bytes == "\x1f")) {
        file_.close();
        return false;
    }
    std::error_code ignored;
    modified_ = fs::last_write_time(path_, ignored);
    firstBytes_.append(bytes, 0, rememberedBytes - firstBytes_.size());
    lastBytes_.append(bytes, bytes.size() - std::min(bytes.size(), rememberedBytes));
    lastBytes_.erase(0, lastBytes_.size() - std::min(lastBytes_.size(), rememberedBytes));
    if (offset_ == 0 && bytes.starts_with("\x1f\x8b")) {
        inflater_ = std::make_unique<Inflater>();
    }
    offset_ += bytes.size();
    return true;
}

bool TextStream::read(std::string& text) {
    std::string bytes = inflater_ ? inflater_->next() : std::string();
    if (bytes.empty()) {
        if (!readBytes(bytes)) {
            return false;
        }
        if (inflater_) {
            inflater_->supply(std::move(bytes));
            bytes = inflater_->next();
        }
    }
    decoder_->append(std::move(bytes), text);
    return true;
}

void TextStream::finish(std::string& text) {
    decoder_->finish(text);
}

bool TextStream::wasRewritten() const {
    std::ifstream file(path_, std::ios::binary);
    std::error_code error;
    if (offset_ == 0 || !file) {
        return false;
    }
    if (fs::file_size(path_, error) == offset_ && fs::last_write_time(path_, error) != modified_) {
        return true;
    }
    return bytesAt(file, 0, firstBytes_.size()) != firstBytes_ ||
           bytesAt(file, offset_ - lastBytes_.size(), lastBytes_.size()) != lastBytes_;
}

bool TextStream::isCutShort() const {
    return inflater_ && !inflater_->isWhole();
}

} // namespace tw
