#include "engine/actions/report/markup.h"

#include "engine/base/text.h"

#include <QString>

#include <array>

namespace tw::analysis {

Markup::Markup(std::string_view text) {
    for (const char letter : QString::fromUtf8(text).toStdString()) {
        constexpr std::array entities{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
        if (const std::size_t special = std::string_view("<>&\"'").find(letter); special < entities.size()) {
            source_ += entities[special];
        } else if (static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t' && letter != '\r') {
            source_ += "\uFFFD";
        } else {
            source_ += letter;
        }
    }
}

Markup Markup::element(const char* tag, const Attributes& attributes, const Markup& content) {
    Markup markup;
    markup.source_ = concat("<", tag);
    for (const auto& [name, value] : attributes) {
        markup.source_ += concat(" ", name, "=\"", Markup(value).source_, "\"");
    }
    markup.source_ += concat(">", content.source_, "</", tag, ">");
    return markup;
}

Markup Markup::verbatim(const char* source) {
    Markup markup;
    markup.source_ = source;
    return markup;
}

Markup& Markup::operator+=(const Markup& other) {
    source_ += other.source_;
    return *this;
}

Markup tag(const char* name, const Markup& content, const char* classes) {
    return classes != nullptr ? Markup::element(name, {{"class", classes}}, content)
                              : Markup::element(name, {}, content);
}

void Table::add(const std::vector<Markup>& cells, const char* classes) {
    Markup row;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        row += tag("td", cells[column], classesOf(column));
    }
    rows_ += tag("tr", row, classes) + Markup::verbatim("\n");
}

Markup Table::markup() const {
    Markup row;
    for (std::size_t column = 0; column < headings_.size(); ++column) {
        row += tag("th", headings_[column].substr(classesOf(column) != nullptr ? 1 : 0), classesOf(column));
    }
    return tag("table", tag("tr", row) + rows_);
}

} // namespace tw::analysis
