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
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>

namespace tw::ui {
namespace {

constexpr auto geometryKey = "layout/geometry";

QString droppedFile(const QMimeData* data) {
    return data->urls().size() == 1 ? QDir::toNativeSeparators(data->urls().constFirst().toLocalFile()) : QString();
}

} // namespace

MainWindow::MainWindow() : pages_(new QStackedWidget) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    addMenus();
    QWidget* runBar = makeRunBar(*this);
    startPage_ = new StartPage(*this);
    pages_->addWidget(startPage_);
    pages_->addWidget(page());
    setCentralWidget(frameOf(vbox({runBar, messages(), banners(), {pages_, 1}}, 0)));

    connect(controller(), &StudyController::opened, this, &MainWindow::showStudy);
    connect(controller(), &StudyController::statusChanged, runBar,
            [this, runBar] { runBar->setVisible(!controller()->file().empty() || controller()->status().ours()); });
    showStart();
    if (!restoreGeometry(QSettings().value(geometryKey).toByteArray())) {
        resize(QSize(1280, 800).boundedTo(screen()->availableSize()));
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
    addMenu("&Edit", {Edit});
    QMenu* view = addMenu("&View", {});
    addMenu("&Run", {Run, Budget, Steer});
    addMenu("&Tools", {Tools});
    fillHelpMenu(addMenu("&Help", {}));
    // Tabs and menu entries come in the order in which they are added.
    for (const auto install :
         {installRunCommands, installStudyPanels, installInspector, installFailures, installAnalysis, installEvaluation,
          installKernelForm, installImporting, installDevices, installExportCommands}) {
        install(*this);
    }
    page()->fillMenu(view);
    addAppearanceMenu(view);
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
    QString all = QString("*%1 *.onnx *.toml").arg(studySuffix);
    QStringList filters{QString("Studies (*%1)").arg(studySuffix), "ONNX models (*.onnx)", "Kernel files (*.toml)"};
    for (const FileKind& kind : fileKinds()) {
        all += ' ' + kind.patterns;
        filters << kind.title + " (" + kind.patterns + ')';
    }
    chooseFile(this, "Open", QFileDialog::ExistingFile,
               "All that Tunewright opens (" + all + ");;" + filters.join(";;") + ";;All files (*)", {},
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
        startPage_->showRecent({});
    });
    clear->setEnabled(!recentStudies().isEmpty());
}

void MainWindow::showStudy() {
    const QString path = qtPath(controller()->file());
    rememberStudy(path);
    setWindowTitle(QFileInfo(path).completeBaseName().replace("[*]", "[*][*]"));
    setWindowFilePath(path);
    pages_->setCurrentWidget(page());
}

void MainWindow::showStart() {
    controller()->close();
    messages()->hide();
    setWindowFilePath({});
    setWindowTitle({});
    startPage_->showRecent(recentStudies());
    pages_->setCurrentWidget(startPage_);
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
    startExample(requestFor(examples().front(), study));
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
