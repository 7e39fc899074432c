#include "ui/main_window.h"

#include "engine/study/study.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/fields.h"
#include "ui/features.h"
#include "ui/panels/panels.h"
#include "ui/panels/start_page.h"
#include "ui/session/background.h"
#include "ui/session/examples.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QCloseEvent>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QTabWidget>

#include <algorithm>

namespace tw::ui {
namespace {

constexpr auto geometryKey = "layout/geometry";

QString droppedFile(const QMimeData* data) {
    return data->urls().size() == 1 ? QDir::toNativeSeparators(data->urls().constFirst().toLocalFile()) : QString();
}

} // namespace

QRect fittedInto(const QRect& desktop, QRect window) {
    // The frame is not known before the window is shown. No common system has a taller title bar.
    const QRect room = desktop.adjusted(0, 40, 0, 0);
    window.setSize(window.size().boundedTo(room.size()));
    window.moveTo(std::clamp(window.left(), room.left(), room.right() + 1 - window.width()),
                  std::clamp(window.top(), room.top(), room.bottom() + 1 - window.height()));
    return window;
}

MainWindow::MainWindow() : pages_(new QStackedWidget) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    addMenus();
    runBar_ = makeRunBar(*this);
    banners_ = frameOf(banners());
    startPage_ = new StartPage(*this);
    pages_->addWidget(frameOf(vbox({{startPage_, 1}}, 0)));
    pages_->addWidget(frameOf(vbox({runBar_, {page(), 1}}, 0)));
    statusBar_ = makeStatusBar(*this);
    setCentralWidget(frameOf(vbox({{pages_, 1}, statusBar_}, 0)));

    connect(controller(), &StudyController::opened, this, &MainWindow::showStudy);
    showStart();
    if (!restoreGeometry(QSettings().value(geometryKey).toByteArray())) {
        QRect usual({}, QSize(1280, 800).expandedTo(screen()->availableSize() * 0.85));
        usual.moveCenter(screen()->availableGeometry().center());
        setGeometry(usual);
    }
    if (!isMaximized() && !isFullScreen()) {
        const QScreen* home = QGuiApplication::screenAt(geometry().center());
        setGeometry(fittedInto((home != nullptr ? home : screen())->availableGeometry(), geometry()));
    }
}

MainWindow::~MainWindow() {
    // The views go before the data that they point to.
    delete takeCentralWidget();
}

void MainWindow::addMenus() {
    using enum Command::Group;
    const auto addMenu = [this](const QString& title, std::initializer_list<Command::Group> groups) {
        QMenu* menu = menuBar()->addMenu(title);
        for (const Command::Group group : groups) {
            addGroup(menu, group);
        }
        return menu;
    };
    addFileCommands(addMenu("&File", {Open, Export}));
    addPreferences(addMenu("&Edit", {Edit}));
    QMenu* view = addMenu("&View", {});
    addMenu("&Run", {Run, Budget, Steer});
    addMenu("&Tools", {Tools});
    fillHelpMenu(addMenu("&Help", {Help}));
    // Tabs and menu entries come in the order in which they are added.
    for (const auto install :
         {installRunCommands, installExportCommands, installStudyPanels, installInspector, installFailures,
          installAnalysis, installEvaluation, installPrecision, installKernelForm, installImporting, installDevices,
          installRunNotifier, installManual, installDiagnostics}) {
        install(*this);
    }
    page()->fillMenu(view);
    view->addAction("&Next Pane", Qt::Key_F6, this, [this] { focusPane(1); });
    view->addAction("&Previous Pane", Qt::SHIFT | Qt::Key_F6, this, [this] { focusPane(-1); });
    view->addSeparator();
    addAppearanceMenu(view);
}

void MainWindow::focusPane(int step) {
    QList<QWidget*> panes = QList<QWidget*>{startPage_, runBar_} + page()->panes() + QList{banners_, statusBar_};
    panes.removeIf([](QWidget* pane) { return tabStopsIn(pane).isEmpty(); });
    if (step < 0) {
        std::ranges::reverse(panes);
    }
    const QWidget* focused = focusWidget();
    const auto here = std::ranges::find_if(panes, [focused](const QWidget* pane) {
        // A row of tabs counts with the panel that it shows.
        const auto* tabs = focused != nullptr ? qobject_cast<QTabWidget*>(focused->parentWidget()) : nullptr;
        return pane->isAncestorOf(focused) || (tabs != nullptr && tabs->isAncestorOf(pane));
    });
    if (!panes.isEmpty()) {
        focusInto(panes.value(here - panes.begin() + 1, panes.front()));
    }
}

void MainWindow::addFileCommands(QMenu* file) {
    constexpr auto group = Command::Group::Open;
    addCommand({group, "newRun", "&New Run…", QKeySequence::New, [this] { offerRun({}, {}); }});
    addCommand({group, "open", "&Open…", QKeySequence::Open, [this] { chooseFileToOpen(); }});
    auto* recent = new QMenu("Open &Recent", this);
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(recent); });
    addToGroup(group, recent->menuAction());
    addCommand({group, "example", "Tune the E&xample", {}, [this] { startDemo(); }});
    addCommand({group, "closeStudy", "&Close Study", Qt::CTRL | Qt::Key_W,
                [this] { whenIdle("close the study", [this] { showStart(); }); },
                [this] { return !controller()->file().empty(); }});
    file->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close)->setMenuRole(QAction::QuitRole);
}

void MainWindow::chooseFileToOpen() {
    QList<FileKind> kinds{
        {"Kernel files", "*.toml"}, {"ONNX models", "*.onnx"}, {"Studies", QString("*") + studySuffix}};
    for (const FileKind& kind : fileKinds()) {
        kinds.insert(kind.patterns.split(' ').contains("*.c") ? 0 : kinds.size(), kind);
    }
    QStringList all;
    QStringList filters;
    for (const FileKind& kind : kinds) {
        all << kind.patterns;
        filters << kind.title + " (" + kind.patterns + ')';
    }
    chooseFile(this, "Open a Source, a Model or a Study", QFileDialog::ExistingFile,
               "All that Tunewright opens (" + all.join(' ') + ");;" + filters.join(";;") + ";;All files (*)", {},
               [this](const QString& path) { openFile(path); });
}

void MainWindow::fillRecentMenu(QMenu* menu) {
    menu->clear();
    for (const QString& path : recentStudies()) {
        menu->addAction(QFileInfo(path).fileName().replace('&', "&&"), this, [this, path] { openFile(path); });
    }
    menu->addSeparator();
    QAction* clear = menu->addAction("Clear This List", this, [this] {
        clearRecentStudies();
        startPage_->refreshRecent();
    });
    clear->setEnabled(!recentStudies().isEmpty());
}

void MainWindow::showStudy() {
    const QString path = qtPath(controller()->file());
    rememberStudy(path);
    setWindowTitle(QFileInfo(path).completeBaseName().replace("[*]", "[*][*]"));
    setWindowFilePath(path);
    if (pages_->currentWidget() != page()->parentWidget()) {
        page()->setBanners(banners_);
        pages_->setCurrentWidget(page()->parentWidget());
        focusInto(page()->findChild<QTabWidget*>("tables")->currentWidget());
    }
}

void MainWindow::showStart() {
    messages()->hide();
    setWindowFilePath({});
    setWindowTitle({});
    startPage_->parentWidget()->layout()->addWidget(banners_);
    pages_->setCurrentWidget(startPage_->parentWidget());
    startPage_->findChild<QWidget*>("open")->setFocus();
    controller()->close();
}

void MainWindow::openFile(const QString& path) {
    using Opener = std::function<void(const QString&)>;
    const auto findOpener = [this, path, kinds = fileKinds()]() -> Opener {
        if (path.endsWith(studySuffix) || Study::isStudy(enginePath(path))) {
            return [this](const QString& study) { openStudy(study); };
        }
        for (const FileKind& kind : kinds) {
            if (QFileInfo(path).isFile() && kind.recognises(path)) {
                return kind.open;
            }
        }
        return [this](const QString& workload) { offerRun(workload, {}); };
    };
    fetchInBackground(
        this, findOpener, [path](const Opener& open) { open(path); },
        [this](const QString& problem) { messages()->showProblem(problem); });
}

void MainWindow::openStudy(const QString& path) {
    const std::filesystem::path file = enginePath(QDir::toNativeSeparators(QFileInfo(path).absoluteFilePath()));
    if (file != controller()->file() || !controller()->status().ours()) {
        whenIdle("open another study", [this, file] {
            messages()->hide();
            controller()->open(file);
        });
    }
}

void MainWindow::startDemo(const QString& study) {
    fetchInBackground(
        this, [study] { return demoRequest(study); }, [this](const TuningRequest& request) { startExample(request); },
        [this](const QString& problem) { messages()->showProblem(problem); });
}

void MainWindow::startExample(const TuningRequest& request) {
    whenIdle("tune the example", [this, request] { controller()->start(request); });
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (controller()->status().ours()) {
        event->ignore();
        whenIdle("quit", [this] { QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection); });
        return;
    }
    QSettings().setValue(geometryKey, saveGeometry());
    page()->saveLayout();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFile(event->mimeData()).isEmpty()) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
        startPage_->inviteDrop(true);
    }
}

void MainWindow::dragLeaveEvent(QDragLeaveEvent* /*event*/) {
    startPage_->inviteDrop(false);
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Never a move, after which the file manager would delete the file.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    startPage_->inviteDrop(false);
    openFile(droppedFile(event->mimeData()));
}

} // namespace tw::ui
