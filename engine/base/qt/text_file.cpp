#include "engine/base/qt/text_file.h"

#include "engine/base/error.h"
#include "engine/base/qt/text_stream.h"
#include "engine/base/text.h"

#include <algorithm>

namespace tw {
namespace {

void requireModestSize(const std::filesystem::path& file, qint64 bytes) {
    if (bytes > qint64{256} << 20) {
        throw InputError("file_too_large", concat("'", file, "' holds more than 256 MB of text; check its path."));
    }
}

} // namespace

QStringDecoder decoderFor(QByteArrayView start, QStringConverter::Flags flags) {
    return QStringDecoder(QStringConverter::encodingForData(start).value_or(QStringConverter::Utf8),
                          flags | QStringConverter::Flag::ConvertInvalidToNull);
}

std::string wholeText(const std::filesystem::path& file) {
    std::string text;
    TextStream stream(file);
    while (stream.read(text)) {
        requireModestSize(file, std::ssize(text));
    }
    stream.finish(text);
    if (const auto flaw = std::ranges::find(text, '\0'); flaw != text.end()) {
        throw InputError("unreadable_file",
                         concat(file, ", line ", 1 + std::count(text.begin(), flaw, '\n'), ": ", notTextAdvice, "."));
    }
    return text;
}

std::string sourceText(const std::filesystem::path& file) {
    QFile source(file);
    openToRead(source);
    requireModestSize(file, source.size());
    const QByteArray bytes = source.readAll();
    const bool marked = QStringConverter::encodingForData(bytes).has_value();
    std::string text;
    const std::size_t returns = appendLines(marked ? QString(decoderFor(bytes)(bytes)).toUtf8() : bytes, text);
    return text.append(returns, '\n');
}

} // namespace tw
