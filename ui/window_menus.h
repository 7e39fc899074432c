#pragma once

class QMenu;

// The menus that have nothing to do with a study.
namespace tw::ui {

/// Applies the appearance that the user chose last. Call it before any window is made.
void restoreAppearance();

void addAppearanceMenu(QMenu* view);
void addPreferences(QMenu* edit);
void fillHelpMenu(QMenu* help);

} // namespace tw::ui
