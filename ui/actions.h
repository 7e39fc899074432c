#pragma once

class QAction;

namespace tw::ui {

/// What both the menus and the pages' buttons offer. The main window owns them.
struct Actions {
    QAction* open = nullptr;
    QAction* example = nullptr;
    QAction* newRun = nullptr;
    QAction* closeStudy = nullptr;
    QAction* exportResults = nullptr;
    QAction* pauseOrResume = nullptr;
    QAction* finishEarly = nullptr;
    QAction* stop = nullptr;
    QAction* addBudget = nullptr;
    QAction* otherOptions = nullptr;
    QAction* find = nullptr;
};

} // namespace tw::ui
