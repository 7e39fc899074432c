#pragma once

#include "ui/actions.h"

#include <QMainWindow>
#include <QPointer>

#include <functional>

class QStackedWidget;

namespace tw {
struct Notice;
struct RunSummary;
} // namespace tw

// A reading guide: StudyController (session/) talks to the engine and fills StudyData (models/). Every panel and plot
// draws from that and from the one Selection. This file holds the menus, and what leads from one page to the next.
namespace tw::ui {

class MessageBar;
class NewRunDialog;
class StartPage;
class StudyController;
class StudyPage;

class MainWindow : public QMainWindow {
public:
    MainWindow();
    ~MainWindow() override;

    /// Shows a study, or offers to tune anything else.
    void openFile(const QString& path);
    /// Tunes the bundled model at once, in a new study unless one is named.
    void startDemo(const QString& study = {});

    StudyController* controller() const { return controller_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void createActions();
    void createMenus();
    void fillRecentMenu(QMenu* menu);
    void followController();
    void updateActions();
    void showStudy();
    void showStart();
    void showNotice(const Notice& notice);
    void showRunEnd(const RunSummary& summary);
    void offerRun(const QString& source, const QString& study = {});
    void askForBudget();
    /// Does it now, or, if the user agrees to stop the run, once that has stopped.
    void whenIdle(const QString& goal, const std::function<void()>& action);

    StudyController* controller_;
    Actions actions_;
    MessageBar* message_;
    QStackedWidget* pages_;
    QWidget* runBar_ = nullptr;
    StartPage* startPage_ = nullptr;
    StudyPage* studyPage_ = nullptr;
    QPointer<NewRunDialog> newRun_;
    std::function<void()> afterStop_;
};

/// Applies the appearance that the user chose last. Call it before any window is made.
void restoreAppearance();

} // namespace tw::ui
