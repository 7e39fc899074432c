#pragma once

#include <QFile>
#include <QStringDecoder>
#include <QStringEncoder>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace tw {

/// Throws InputError unless it is a file that may be read.
void openToRead(QFile& file);

/// Appends the bytes with each line end as '\n'. Carriage returns at their end are held back, since their meaning
/// depends on what follows: the call takes and gives their number.
std::size_t appendLines(const QByteArray& bytes, std::string& text, std::size_t returns = 0);

/// A file as UTF-8 whose lines end in '\n' alone, a piece at a time, decoded as decoderFor() says. It may be gzipped,
/// and may still be growing.
class TextStream {
public:
    /// Throws InputError if the file cannot be read.
    explicit TextStream(std::filesystem::path path);
    ~TextStream();

    /// Appends the next piece. False at the file's present end; a later call reads what was added since.
    bool read(std::string& text);

    /// Appends what was held back because its meaning depended on what followed.
    void finish(std::string& text);

    /// Whether what was read is no longer the start of the file.
    bool wasRewritten() const;

    /// Whether the file is gzipped, and the text so far is only what came before a cut or a flaw.
    bool isCutShort() const;

    qint64 bytesRead() const { return offset_; }

private:
    class Inflater;

    QByteArray readBytes();
    void decode(std::string& text);

    std::filesystem::path path_;
    /// Closed between looks at a growing file, or Windows would not let its writer replace it.
    QFile file_;
    qint64 offset_ = 0;
    QByteArray firstBytes_;
    QByteArray lastBytes_;
    std::filesystem::file_time_type modified_;
    std::unique_ptr<Inflater> inflater_;
    QByteArray undecoded_;
    std::optional<QStringDecoder> decoder_;
    QStringEncoder encoder_{QStringConverter::Utf8, QStringConverter::Flag::ConvertInvalidToNull};
    std::size_t returns_ = 0;
};

} // namespace tw
