#pragma once

class QWidget;

namespace tw::ui {

/// The compiler, which is kept in the settings file, and the window's own choices: the editor and the folders.
void showPreferences(QWidget* parent);

} // namespace tw::ui
