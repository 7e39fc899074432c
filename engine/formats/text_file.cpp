#include "engine/formats/text_file.h"

#include "engine/task/error.h"
#include "engine/task/text.h"

#include <QStringDecoder>
#include <zlib.h>

#include <fstream>
#include <memory>
#include <vector>

namespace tw {
namespace {

constexpr std::size_t chunkBytes = 1 << 16;

void append(std::string& text, const char* bytes, std::size_t count, const std::filesystem::path& path) {
    constexpr std::size_t mostBytes = std::size_t{1} << 30;
    if (text.size() + count > mostBytes) {
        throw InputError("file_too_large", concat("'", path, "' holds more than 1 GB of text; split it."));
    }
    text.append(bytes, count);
}

std::string bytesOf(const std::filesystem::path& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) {
        throw InputError("unreadable_file", concat("'", path, "' is a folder; name a file in it."));
    }
    std::ifstream file(path, std::ios::binary);
    std::string bytes;
    std::vector<char> chunk(chunkBytes);
    while (file.read(chunk.data(), std::ssize(chunk)) || file.gcount() > 0) {
        append(bytes, chunk.data(), static_cast<std::size_t>(file.gcount()), path);
    }
    if (!file.eof()) {
        throw InputError("unreadable_file",
                         concat("Cannot read '", path, "'; check that it exists and that you may read it."));
    }
    return bytes;
}

TextFile gunzipped(std::string bytes, const std::filesystem::path& path) {
    constexpr int gzipWindowBits = 16 + MAX_WBITS;
    z_stream stream{};
    if (inflateInit2(&stream, gzipWindowBits) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());

    TextFile file;
    std::vector<char> chunk(chunkBytes);
    int status = Z_OK;
    while (status == Z_OK) {
        stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
        stream.avail_out = static_cast<uInt>(chunk.size());
        status = inflate(&stream, Z_NO_FLUSH);
        append(file.text, chunk.data(), chunk.size() - stream.avail_out, path);
        // Gzip files that were joined make one file, and zeros may pad the last.
        if (status == Z_STREAM_END && stream.avail_in > 0 && *stream.next_in != 0) {
            status = inflateReset(&stream);
        }
    }
    file.incomplete = status != Z_STREAM_END;
    return file;
}

void convertToUtf8(std::string& text) {
    const QByteArrayView bytes(text.data(), static_cast<qsizetype>(text.size()));
    std::optional<QStringConverter::Encoding> encoding = QStringConverter::encodingForData(bytes);
    if (!encoding && text.size() >= 2 && (text[0] == 0) != (text[1] == 0)) {
        encoding = text[0] == 0 ? QStringConverter::Utf16BE : QStringConverter::Utf16LE;
    }
    if (encoding) {
        text = QString(QStringDecoder(*encoding).decode(bytes)).toStdString();
    }
}

void unifyLineEnds(std::string& text) {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        // Windows' text mode makes CR CR LF of a line that already ended in CR LF.
        const bool followed = text[index + 1] == '\n' || (text[index + 1] == '\r' && text[index + 2] == '\n');
        if (text[index] != '\r' || !followed) {
            text[kept++] = text[index] == '\r' ? '\n' : text[index];
        }
    }
    text.resize(kept);
}

} // namespace

TextFile readTextFile(const std::filesystem::path& path) {
    TextFile file{bytesOf(path)};
    if (file.text.starts_with("\x1f\x8b")) {
        file = gunzipped(std::move(file.text), path);
    }
    convertToUtf8(file.text);
    unifyLineEnds(file.text);
    return file;
}

} // namespace tw
