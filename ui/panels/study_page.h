#pragma once

#include "ui/workbench.h"

#include <QMainWindow>

#include <deque>

class QSplitter;
class QTabWidget;

namespace tw::ui {

/// An open study: tabs of views above tabs of tables, with a dock on each side.
class StudyPage : public QMainWindow {
public:
    explicit StudyPage(StudyController* controller);

    void addPanel(const Panel& panel);
    QWidget* showPanel(const QString& id);
    void setPanelTitle(const QString& id, const QString& title);
    QWidget* currentView();

    /// Adds an entry for each panel, and those for the layout.
    void fillMenu(QMenu* menu);
    void saveLayout() const;
    void resetLayout();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Slot {
        Panel panel;
        /// The dock, or the tab's page.
        QWidget* holder = nullptr;
        /// Null for a dock.
        QTabWidget* tabs = nullptr;
        QWidget* content = nullptr;
        QAction* action = nullptr;
    };

    Slot* slotNamed(const QString& id);
    static QWidget* contentOf(Slot& slot);
    void showApplicable();
    void enlargeView(bool enlarged);

    /// A deque, since making a panel may add another.
    std::deque<Slot> slots_;
    QSplitter* centre_;
    QTabWidget* views_;
    QTabWidget* tables_;
    QAction* enlarge_;
    QByteArray beforeEnlarging_;
    bool laidOut_ = false;
};

} // namespace tw::ui
