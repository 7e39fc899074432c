#pragma once

#include <QString>

#include <functional>

class QLayout;
class QPushButton;

namespace tw::ui {

/// A line of a file, from 1.
struct SourcePlace {
    QString file;
    int line = 1;
};

/// A button that looks like a link. A long text loses its start.
QPushButton* makeLink(const QString& text, const char* object, const QString& spoken, std::function<void()> follow);

/// A row with a link that shows the place, and one that opens it in the user's editor if `edit` is set.
QLayout* makePlaceLinks(const QString& place, const QString& file, const char* object, std::function<void()> show,
                        std::function<void()> edit);

} // namespace tw::ui
