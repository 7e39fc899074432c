#pragma once

#include <QStringDecoder>

#include <filesystem>
#include <string>

// How a user's file becomes text.
namespace tw {

/// For a file that starts with these bytes: its byte order mark decides, and else it is UTF-8. What is not valid
/// becomes a null character, which no text holds.
QStringDecoder decoderFor(QByteArrayView start, QStringConverter::Flags flags = {});

/// What to say of text that holds a null character.
inline constexpr const char* notTextAdvice = "it is not UTF-8 text; save the file as UTF-8";

/// All that a TextStream gives. Throws InputError, also if it is no text.
std::string wholeText(const std::filesystem::path& file);

/// A source file with '\n' line ends and no byte order mark. Other bytes are the compiler's business, and stay as they
/// are. Throws InputError.
std::string sourceText(const std::filesystem::path& file);

} // namespace tw
