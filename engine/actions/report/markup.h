#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tw::analysis {

/// HTML or SVG. Whatever is given as text is escaped, so a user's words can only get in as words.
class Markup {
public:
    using Attributes = std::vector<std::pair<const char*, std::string>>;

    Markup() = default;
    /// Bytes that are not UTF-8, and control characters, become U+FFFD.
    Markup(std::string_view text);
    Markup(const std::string& text) : Markup(std::string_view(text)) {}
    Markup(const char* text) : Markup(std::string_view(text)) {}

    static Markup element(const char* tag, const Attributes& attributes, const Markup& content = {});
    /// For constants of our own, such as a style sheet.
    static Markup verbatim(const char* source);

    Markup& operator+=(const Markup& other);
    friend Markup operator+(Markup one, const Markup& other) { return one += other; }

    const std::string& source() const { return source_; }

private:
    std::string source_;
};

Markup tag(const char* name, const Markup& content, const char* classes = nullptr);

class Table {
public:
    /// A heading that starts with '>' makes its column flush right.
    explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

    void add(const std::vector<Markup>& cells, const char* classes = nullptr);
    Markup markup() const;
    /// In a frame.
    Markup card() const { return tag("div", markup(), "card"); }

private:
    const char* classesOf(std::size_t column) const { return headings_[column].starts_with('>') ? "number" : nullptr; }

    std::vector<std::string> headings_;
    Markup rows_;
};

} // namespace tw::analysis
