#pragma once

#include <QList>
#include <QRegularExpression>
#include <QString>

// The pages of docs/, which are built into the program. A place is a page's path there, perhaps with "#" and an anchor.
namespace tw::ui {

inline constexpr auto manualRoot = ":/manual/";

struct ManualEntry {
    QString title;
    /// Empty for a heading of the contents.
    QString place;
};

/// Its Markdown, or nothing if there is no such page.
QString manualPage(const QString& page);
/// What links call a heading, as on GitHub.
QString anchorOfHeading(const QString& heading);
/// As the first page lists them.
QList<ManualEntry> manualContents();
/// So that "new" does not find "Tunewright".
QRegularExpression atWordStart(const QString& sought);
/// The sections that hold all of the words: first those that have them in their title, then side by side.
QList<ManualEntry> searchManual(const QStringList& words);

} // namespace tw::ui
