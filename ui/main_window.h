#pragma once

#include "ui/window_menus.h"
#include "ui/workbench.h"

class QStackedWidget;

namespace tw {
struct TuningRequest;
} // namespace tw

// A reading guide: StudyController (session/) talks to the engine and fills StudyData (models/). Every panel and plot
// draws from that and from the one Selection. Features plug in through Workbench, and features.h lists them. This file
// holds what leads from one page to the next.
namespace tw::ui {

class StartPage;

/// Moves and shrinks a window so that all of it lies on the desktop, under its title bar.
QRect fittedInto(const QRect& desktop, QRect window);

class MainWindow : public Workbench {
public:
    MainWindow();
    ~MainWindow() override;

    /// Tunes the bundled example at once, in a new study unless one is named.
    void startDemo(const QString& study = {});
    void startExample(const TuningRequest& request);
    /// Shows a study or a file of a known kind, or offers to tune anything else.
    void openFile(const QString& path);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addMenus();
    void addFileCommands(QMenu* file);
    void chooseFileToOpen();
    void openStudy(const QString& path);
    void fillRecentMenu(QMenu* menu);
    /// The next pane for 1, and the one before for -1.
    void focusPane(int step);
    void showStudy();
    void showStart();

    QStackedWidget* pages_;
    StartPage* startPage_ = nullptr;
    QWidget* runBar_ = nullptr;
    QWidget* banners_ = nullptr;
    QWidget* statusBar_ = nullptr;
};

} // namespace tw::ui
