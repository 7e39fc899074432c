#pragma once

#include "ui/workbench.h"

#include <QObject>

#include <map>
#include <vector>

class QMenu;
class QMenuBar;

namespace tw::ui {

/// The menu bar, and the commands in it.
class Menus : public QObject {
public:
    explicit Menus(QMenuBar* bar);

    QAction* add(const Command& command);
    QAction* find(const QString& id) const;
    /// Asks each command whether it can be given now.
    void update();

    /// These have entries that are no commands.
    QMenu* file() const { return file_; }
    QMenu* view() const { return view_; }
    QMenu* help() const { return help_; }
    /// At the end of the group.
    void insert(Command::Group group, QAction* action);

private:
    QMenu* file_;
    QMenu* view_ = nullptr;
    QMenu* help_ = nullptr;
    /// Each group's menu, and the separator that ends it.
    std::map<Command::Group, std::pair<QMenu*, QAction*>> groups_;
    std::vector<std::pair<QAction*, std::function<bool()>>> commands_;
};

/// Changes what the menu and the buttons call it.
void setCommandText(QAction* action, const QString& text);

} // namespace tw::ui
