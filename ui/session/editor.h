#pragma once

#include <QList>
#include <QString>

// The user's own text editor.
namespace tw::ui {

/// In QSettings: a command in which {file} and {line} stand for the place. Without it, the first that is installed.
inline constexpr auto editorKey = "editor";

struct Editor {
    QString name;
    QString command;
};

/// Those that are known to go to a line.
QList<Editor> installedEditors();

/// Lines count from 1. Returns a sentence if it could not be opened, and otherwise nothing.
QString openInEditor(const QString& file, int line = 1);

} // namespace tw::ui
