#pragma once

#include "engine/interchange/log_reader.h"
#include "engine/interchange/log_text.h"

// The two ways in which records lie in a file: one on each line, or as the entries of one JSON document.
namespace tw {

class DocumentFormat;

/// No tool writes a record or a header of this size, and waiting for its end would take any amount of memory.
inline constexpr std::size_t longestRecord = std::size_t{16} << 20;

class LogLayout {
public:
    virtual ~LogLayout() = default;

    /// Takes every record that the text holds whole, and the rest too if it has ended.
    virtual void walk(LogText& text) = 0;
    virtual bool isRecognised() const = 0;
};

/// From the start of a file; null until enough of it is there. Throws InputError for a damaged header.
std::unique_ptr<LogLayout> layoutOf(LogText& text, const std::filesystem::path& path, LogListener& listener);

std::unique_ptr<LogLayout> lineLayout(const std::filesystem::path& path, LogListener& listener);

/// `keyed` if the entries are the members of an object; `recognised` if the header alone has shown the format.
std::unique_ptr<LogLayout> documentLayout(std::unique_ptr<DocumentFormat> format, bool keyed, bool recognised,
                                          LogListener& listener);

} // namespace tw
