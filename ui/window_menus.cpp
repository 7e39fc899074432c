#include "ui/window_menus.h"

#include "ui/common/theme.h"
#include "ui/dialogs/preferences_dialog.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenu>
#include <QMessageBox>
#include <QSettings>
#include <QStyleHints>

namespace tw::ui {
namespace {

constexpr auto appearanceKey = "appearance";

Appearance chosenAppearance() {
    const QString name = QSettings().value(appearanceKey).toString();
    return name == "light" ? Appearance::Light : name == "dark" ? Appearance::Dark : Appearance::System;
}

void showAbout(QWidget* parent) {
    QMessageBox::about(
        parent, "About Tunewright",
        "Tunewright " + QApplication::applicationVersion() +
            " finds the fastest correct version of a kernel.\n\nIt is free software under the GNU GPL, version 3 "
            "or later. The code that it exports is yours, without conditions.");
}

} // namespace

void restoreAppearance() {
    applyAppearance(chosenAppearance());
}

void addAppearanceMenu(QMenu* view) {
    QMenu* menu = view->addMenu("&Appearance");
    auto* group = new QActionGroup(menu);
    for (const auto& [title, name, appearance] :
         {std::tuple("As the &System", "system", Appearance::System), std::tuple("&Light", "light", Appearance::Light),
          std::tuple("&Dark", "dark", Appearance::Dark)}) {
        QAction* action = group->addAction(menu->addAction(title));
        action->setObjectName(name);
        action->setCheckable(true);
        action->setChecked(appearance == chosenAppearance());
        QObject::connect(action, &QAction::triggered, menu, [action] {
            QSettings().setValue(appearanceKey, action->objectName());
            restoreAppearance();
        });
    }
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    QObject::connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, menu, restoreAppearance,
                     Qt::QueuedConnection);
#endif
}

void addPreferences(QMenu* edit) {
    QWidget* window = edit->parentWidget()->window();
    // The standard key on macOS. Windows has none, and editors there use this one too.
    QAction* action =
        edit->addAction("&Preferences…", Qt::CTRL | Qt::Key_Comma, edit, [window] { showPreferences(window); });
    action->setObjectName("preferences");
    action->setMenuRole(QAction::PreferencesRole);
}

void fillHelpMenu(QMenu* help) {
    QWidget* window = help->parentWidget()->window();
    help->addAction("&About Tunewright", help, [window] { showAbout(window); })->setMenuRole(QAction::AboutRole);
}

} // namespace tw::ui
