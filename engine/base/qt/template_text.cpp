#include "engine/base/qt/template_text.h"

#include "engine/base/text.h"

#include <algorithm>

namespace tw {

std::string filled(std::string_view form, const Fields& fields) {
    std::string text;
    bool isKey = false;
    for (const std::string& part : split(form, '@')) {
        text += isKey ? fields.at(part) : part;
        isKey = !isKey;
    }
    return text;
}

std::string commentText(const std::string& raw) {
    std::string text = join(split(raw, '*'), "x");
    for (std::size_t at = 0; (at = text.find("\xc2\xb1", at)) != std::string::npos;) {
        text.replace(at, 2, "+-");
    }
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; }, '_');
    return text;
}

std::string cmakeWord(std::string_view text) {
    std::string word;
    for (const char letter : text) {
        word += letter == ';'   ? "$<SEMICOLON>"
                : letter == '$' ? "$<1:\\$>"
                                : concat(letter == '"' || letter == '\\' ? "\\" : "", letter);
    }
    return concat('"', word, '"');
}

} // namespace tw
