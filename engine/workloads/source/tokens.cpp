#include "engine/workloads/source/tokens.h"

#include "engine/base/text.h"

#include <QByteArray>

#include <algorithm>
#include <array>

namespace tw::python {
namespace {

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool isWordLetter(char letter) {
    return isDigit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           static_cast<unsigned char>(letter) >= 0x80;
}

bool startsNumber(std::string_view text) {
    return !text.empty() && (isDigit(text[0]) || (text.size() > 1 && text[0] == '.' && isDigit(text[1])));
}

bool startsText(std::string_view text) {
    return text.starts_with('\'') || text.starts_with('"');
}

std::size_t tokenLength(std::string_view text) {
    if (startsText(text)) {
        const std::size_t end = text.find(text[0], 1);
        if (end == std::string_view::npos) {
            throw ExpressionError("a quote is not closed");
        }
        return end + 1;
    }
    const bool decimal = startsNumber(text) && !text.starts_with("0x");
    std::size_t length = 0;
    const auto continuesNumber = [&](char letter) {
        return letter == '.' ||
               ((letter == '-' || letter == '+') && (text[length - 1] == 'e' || text[length - 1] == 'E'));
    };
    while (length < text.size() && (isWordLetter(text[length]) || (decimal && continuesNumber(text[length])))) {
        ++length;
    }
    constexpr std::array pairs = {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    return length > 0 ? length : std::ranges::count(pairs, text.substr(0, 2)) > 0 ? 2 : 1;
}

Value numberOf(std::string_view token) {
    const QByteArray digits = QByteArray::fromStdString(std::string(token)).replace('_', "");
    bool sound = false;
    const std::int64_t integer = digits.toLongLong(&sound, token.starts_with("0x") ? 16 : 10);
    if (sound) {
        return integer;
    }
    const double real = digits.toDouble(&sound);
    if (!sound) {
        throw ExpressionError(concat("'", token, "' is not a number"));
    }
    return real;
}

} // namespace

void Tokens::advance() {
    rest_ = trimmed(rest_);
    next_ = rest_.substr(0, tokenLength(rest_));
    rest_.remove_prefix(next_.size());
}

bool Tokens::take(std::string_view token) {
    if (next_ != token) {
        return false;
    }
    advance();
    return true;
}

std::optional<std::string> Tokens::takeName() {
    constexpr std::array keywords = {"and", "or", "not", "in", "if", "else", "for"};
    if (next_.empty() || !isWordLetter(next_[0]) || isDigit(next_[0]) || std::ranges::count(keywords, next_) > 0) {
        return std::nullopt;
    }
    std::string name(next_);
    advance();
    return name;
}

std::optional<Value> Tokens::takeLiteral() {
    std::optional<Value> value;
    if (startsNumber(next_)) {
        value = numberOf(next_);
    } else if (startsText(next_)) {
        value = std::string(next_.substr(1, next_.size() - 2));
    } else if (next_ == "True" || next_ == "False") {
        value = truthValue(next_ == "True");
    } else {
        return std::nullopt;
    }
    advance();
    return value;
}

void Tokens::expect(std::string_view token) {
    if (!take(token)) {
        refuse(token.empty() ? "an operator" : concat("'", token, "'"));
    }
}

void Tokens::refuse(std::string_view wanted) const {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> fromC{
        {{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=", "=="}}};
    for (const auto& [written, meant] : fromC) {
        if (next_ == written) {
            throw ExpressionError(concat("the syntax is Python's, so write '", meant, "' for '", written, "'"));
        }
    }
    throw ExpressionError(
        concat(next_.empty() ? "it ends" : concat("it has '", next_, "'"), " where ", wanted, " should follow"));
}

} // namespace tw::python
