#pragma once

#include "ui/actions.h"

#include <QMainWindow>

class QComboBox;
class QLabel;
class QSplitter;

namespace tw::ui {

class StudyController;

/// An open study: the plot above the trials, with docks around them. A new view is one more call to addPanel.
class StudyPage : public QMainWindow {
public:
    StudyPage(StudyController* controller, const Actions& actions);

    /// For the View menu.
    QList<QAction*> panelToggles() const { return panelToggles_; }
    void saveLayout() const;
    void resetLayout();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QDockWidget* addPanel(const QString& title, QWidget* panel, Qt::DockWidgetArea area);
    void buildStatusBar();
    void showConditions();

    StudyController* controller_;
    QSplitter* centre_;
    QDockWidget* workload_;
    QDockWidget* inspector_;
    QList<QAction*> panelToggles_;
    QLabel* file_ = nullptr;
    QLabel* conditions_ = nullptr;
    QComboBox* otherConditions_ = nullptr;
    bool laidOut_ = false;
};

} // namespace tw::ui
