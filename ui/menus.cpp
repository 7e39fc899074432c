#include "ui/menus.h"

#include <QMenu>
#include <QMenuBar>

namespace tw::ui {

void setCommandText(QAction* action, const QString& text) {
    const QString plain = QString(text).remove('&');
    action->setText(text);
    action->setIconText(plain.left(1) + plain.mid(1).toLower());
}

Menus::Menus(QMenuBar* bar) : QObject(bar), file_(bar->addMenu("&File")) {
    using enum Command::Group;
    const auto divide = [this](QMenu* menu, std::initializer_list<Command::Group> groups) {
        for (const Command::Group group : groups) {
            groups_[group] = {menu, menu->addSeparator()};
        }
    };
    divide(file_, {Open, Export});
    divide(bar->addMenu("&Edit"), {Edit});
    view_ = bar->addMenu("&View");
    divide(bar->addMenu("&Run"), {Run, Budget, Steer});
    QMenu* tools = bar->addMenu("&Tools");
    divide(tools, {Tools});
    tools->menuAction()->setVisible(false);
    help_ = bar->addMenu("&Help");
}

void Menus::insert(Command::Group group, QAction* action) {
    const auto& [menu, end] = groups_.at(group);
    menu->insertAction(end, action);
    menu->menuAction()->setVisible(true);
}

QAction* Menus::add(const Command& command) {
    auto* action = new QAction(this);
    action->setObjectName(command.id);
    setCommandText(action, command.text);
    action->setShortcut(command.shortcut);
    // Otherwise macOS moves entries whose text holds "config" or "options" to the application's menu.
    action->setMenuRole(QAction::NoRole);
    connect(action, &QAction::triggered, this, command.run);
    insert(command.group, action);
    commands_.emplace_back(action, command.enabled);
    return action;
}

QAction* Menus::find(const QString& id) const {
    return findChild<QAction*>(id);
}

void Menus::update() {
    for (const auto& [action, enabled] : commands_) {
        action->setEnabled(enabled());
    }
}

} // namespace tw::ui
