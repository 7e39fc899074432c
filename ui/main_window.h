#pragma once

#include "ui/window_menus.h"
#include "ui/workbench.h"

#include <QMainWindow>
#include <QPointer>

#include <vector>

class QBoxLayout;
class QStackedWidget;

namespace tw {
struct Notice;
struct RunSummary;
struct TuningRequest;
} // namespace tw

// A reading guide: StudyController (session/) talks to the engine and fills StudyData (models/). Every panel and plot
// draws from that and from the one Selection. Features plug in through Workbench, in features.cpp. This file holds what
// leads from one page to the next.
namespace tw::ui {

class Menus;
class NewRunDialog;
class StartPage;
class StudyPage;

class MainWindow : public QMainWindow, public Workbench {
public:
    MainWindow();
    ~MainWindow() override;

    /// Tunes the bundled model at once, in a new study unless one is named.
    void startDemo(const QString& study = {});

    StudyController* controller() const override { return controller_; }
    QWidget* widget() override { return this; }
    MessageBar* messages() const override { return message_; }
    void addPanel(const Panel& panel) override;
    QWidget* showPanel(const QString& id) override;
    void setPanelTitle(const QString& id, const QString& title) override;
    QWidget* currentView() const override;
    void addBanner(QWidget* banner) override;
    QAction* addCommand(const Command& command) override;
    QAction* command(const QString& id) const override;
    void addFileKind(const FileKind& kind) override { fileKinds_.push_back(kind); }
    void openFile(const QString& path) override;
    void offerRun(const QString& source, const QString& study) override;
    void whenIdle(const QString& goal, const std::function<void()>& action) override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addFileCommands();
    void chooseFileToOpen();
    void startExample(const TuningRequest& request);
    void openStudy(const QString& path);
    void fillRecentMenu(QMenu* menu);
    void followController();
    void showStudy();
    void showStart();
    void showNotice(const Notice& notice);
    void showRunEnd(const RunSummary& summary);

    StudyController* controller_;
    Menus* menus_;
    std::vector<FileKind> fileKinds_;
    QBoxLayout* banners_;
    MessageBar* message_;
    QStackedWidget* pages_;
    QWidget* runBar_ = nullptr;
    StartPage* startPage_ = nullptr;
    StudyPage* studyPage_ = nullptr;
    QPointer<NewRunDialog> newRun_;
    std::function<void()> afterStop_;
};

} // namespace tw::ui
