#include "engine/interchange/reading/log_text.h"

#include "engine/base/qt/text_file.h"

#include <algorithm>

namespace tw {
namespace {

/// A line end closes a string too, so that a lost quote spoils no more than its line.
std::optional<std::size_t> endOfString(std::string_view text, std::size_t position) {
    for (++position; position < text.size(); ++position) {
        const char letter = text[position];
        if (letter == '"' || letter == '\n') {
            return position + 1;
        }
        position += letter == '\\' ? 1 : 0;
    }
    return std::nullopt;
}

} // namespace

std::int64_t LogText::lineAt(std::size_t at) {
    const std::string_view before = std::string_view(buffer).substr(0, at);
    for (std::size_t end = before.find('\n', counted_); end != npos; end = before.find('\n', end + 1)) {
        ++line_;
    }
    counted_ = std::max(counted_, at);
    return line_;
}

void LogText::dropConsumed() {
    lineAt(position);
    buffer.erase(0, position);
    counted_ -= position;
    position = 0;
}

std::optional<std::size_t> afterFiller(std::string_view text, std::size_t position) {
    // A crash may leave zeros at the end of a file, and joining files leaves their marks within it.
    constexpr std::string_view filler(" \t\n,\0", 5);
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    while ((position = text.find_first_not_of(filler, position)) != npos) {
        const std::string_view rest = text.substr(position);
        if (rest.starts_with('#') || rest.starts_with("//") || rest == "/") {
            position = text.find('\n', position);
        } else if (rest.starts_with(byteOrderMark)) {
            position += byteOrderMark.size();
        } else {
            return position;
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> endOfValue(std::string_view text, std::size_t position) {
    if (text[position] == '"') {
        return endOfString(text, position);
    }
    if (text[position] != '{' && text[position] != '[') {
        const std::size_t end = text.find_first_of(",]} \t\n", position + 1);
        return end == npos ? std::nullopt : std::optional(end);
    }
    for (std::int64_t depth = 0; position < text.size();) {
        const char letter = text[position];
        if (letter == '"') {
            position = endOfString(text, position).value_or(text.size());
            continue;
        }
        ++position;
        if (letter == '{' || letter == '[') {
            ++depth;
        } else if ((letter == '}' || letter == ']') && --depth == 0) {
            return position;
        }
    }
    return std::nullopt;
}

std::optional<Member> memberAt(std::string_view text, std::size_t start) {
    if (text[start] != '"') {
        throw DamagedRecord("it is not an entry");
    }
    const std::optional<std::size_t> keyEnd = endOfValue(text, start);
    const std::optional<std::size_t> colon = keyEnd ? afterFiller(text, *keyEnd) : std::nullopt;
    if (colon && text[*colon] != ':') {
        throw DamagedRecord("it is not an entry");
    }
    const std::optional<std::size_t> value = colon ? afterFiller(text, *colon + 1) : std::nullopt;
    return value ? std::optional(Member{text.substr(start + 1, *keyEnd - start - 2), *value}) : std::nullopt;
}

const char* whyNotJson(std::string_view text) {
    return text.find('\0') == npos ? "it is not valid JSON" : notTextAdvice;
}

} // namespace tw
