#pragma once

#include <QBoxLayout>

#include <concepts>
#include <variant>
#include <vector>

class QScrollArea;

// Layouts as lists of their parts.
namespace tw::ui {

/// Empty room, in pixels.
struct Gap {
    int pixels = 0;
};

/// Empty room that takes all that is left over.
struct Filler {};

using PartContent = std::variant<QWidget*, QLayout*, Gap, Filler>;

struct Part {
    template <std::convertible_to<PartContent> Content>
    Part(Content content, int stretch = 0, Qt::Alignment alignment = {})
        : content(content), stretch(stretch), alignment(alignment) {}

    PartContent content;
    /// Its share of the room that is left over.
    int stretch;
    Qt::Alignment alignment;
};

inline constexpr int usualSpacing = -1;

QBoxLayout* hbox(const std::vector<Part>& parts, int spacing = usualSpacing, QMargins margins = {});
QBoxLayout* vbox(const std::vector<Part>& parts, int spacing = usualSpacing, QMargins margins = {});

/// A widget with nothing but this layout. `role` is one of the looks in style.qss.
QWidget* frameOf(QLayout* layout, const char* role = "");
/// Without a frame.
QScrollArea* scrolling(QWidget* content);

} // namespace tw::ui
