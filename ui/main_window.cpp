#include "ui/main_window.h"

#include "engine/study/study.h"
#include "ui/common/remedies.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/dialogs/new_run_dialog.h"
#include "ui/menus.h"
#include "ui/panels/run_bar.h"
#include "ui/panels/start_page.h"
#include "ui/panels/study_page.h"
#include "ui/session/background.h"
#include "ui/session/examples.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"
#include "ui/steering/run_commands.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>

namespace tw::ui {
namespace {

using State = RunStatus::State;

constexpr auto geometryKey = "layout/geometry";

QString droppedFile(const QMimeData* data) {
    return data->urls().size() == 1 ? QDir::toNativeSeparators(data->urls().constFirst().toLocalFile()) : QString();
}

} // namespace

MainWindow::MainWindow()
    : controller_(new StudyController(this)), menus_(new Menus(menuBar())), banners_(new QVBoxLayout),
      message_(new MessageBar), pages_(new QStackedWidget), studyPage_(new StudyPage(controller_)) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    message_->setObjectName("windowMessage");
    addFileCommands();
    installRunCommands(*this);
    installFeatures(*this);
    studyPage_->fillMenu(menus_->view());
    addAppearanceMenu(menus_->view());
    fillHelpMenu(menus_->help());
    runBar_ = new RunBar(*this);
    startPage_ = new StartPage(*this);
    pages_->addWidget(startPage_);
    pages_->addWidget(studyPage_);

    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(runBar_);
    layout->addWidget(message_);
    layout->addLayout(banners_);
    layout->addWidget(pages_, 1);

    connect(startPage_, &StartPage::operatorChosen, this, [this](const QString& spec) { offerRun(spec, {}); });
    connect(startPage_, &StartPage::studyChosen, this, &MainWindow::openFile);
    connect(startPage_, &StartPage::exampleChosen, this,
            [this](const Example& example) { startExample(requestFor(example)); });
    followController();
    showStart();
    if (!restoreGeometry(QSettings().value(geometryKey).toByteArray())) {
        resize(QSize(1280, 800).boundedTo(screen()->availableSize()));
    }
}

MainWindow::~MainWindow() {
    // The views go before the data that they point to.
    delete takeCentralWidget();
}

void MainWindow::addPanel(const Panel& panel) {
    studyPage_->addPanel(panel);
}

QWidget* MainWindow::showPanel(const QString& id) {
    return studyPage_->showPanel(id);
}

void MainWindow::setPanelTitle(const QString& id, const QString& title) {
    studyPage_->setPanelTitle(id, title);
}

QWidget* MainWindow::currentView() const {
    return studyPage_->currentView();
}

void MainWindow::addBanner(QWidget* banner) {
    banners_->addWidget(banner);
}

QAction* MainWindow::addCommand(const Command& command) {
    return menus_->add(command);
}

QAction* MainWindow::command(const QString& id) const {
    return menus_->find(id);
}

void MainWindow::addFileCommands() {
    constexpr auto group = Command::Group::Open;
    menus_->add({group, "newRun", "&New Run…", QKeySequence::New, [this] { offerRun({}, {}); }});
    menus_->add({group, "open", "&Open…", QKeySequence::Open, [this] { chooseFileToOpen(); }});
    auto* recent = new QMenu("Open &Recent", this);
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(recent); });
    menus_->insert(group, recent->menuAction());
    menus_->add({group, "example", "Tune the E&xample", {}, [this] { startDemo(); }});
    menus_->add({group, "closeStudy", "&Close Study", Qt::CTRL | Qt::Key_W,
                 [this] { whenIdle("close the study", [this] { showStart(); }); },
                 [this] { return !controller_->file().empty(); }});
    menus_->file()->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close)->setMenuRole(QAction::QuitRole);
}

void MainWindow::chooseFileToOpen() {
    QString all = QString("*%1 *.onnx *.toml").arg(studySuffix);
    QStringList filters{QString("Studies (*%1)").arg(studySuffix), "ONNX models (*.onnx)", "Kernel files (*.toml)"};
    for (const FileKind& kind : fileKinds_) {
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

void MainWindow::followController() {
    connect(controller_, &StudyController::statusChanged, this, [this, wasOurs = false]() mutable {
        // What was said before a run began is no longer news.
        if (!std::exchange(wasOurs, controller_->status().ours()) && wasOurs) {
            message_->hide();
        }
        menus_->update();
        runBar_->setVisible(!controller_->file().empty() || controller_->status().ours());
    });
    for (const auto change : {&Selection::filterChanged, &Selection::trialChanged, &Selection::comparedTrialChanged}) {
        connect(controller_->selection(), change, menus_, &Menus::update);
    }
    connect(controller_, &StudyController::opened, this, &MainWindow::showStudy);
    connect(controller_, &StudyController::noticed, this, &MainWindow::showNotice);
    connect(controller_, &StudyController::problem, message_, &MessageBar::showProblem);
    connect(controller_, &StudyController::runEnded, this, &MainWindow::showRunEnd);
    connect(controller_, &StudyController::runStarted, this, [this] {
        if (newRun_) {
            std::exchange(newRun_, nullptr)->accept();
        }
    });
}

void MainWindow::showStudy() {
    const QString path = qtPath(controller_->file());
    rememberStudy(path);
    setWindowTitle(QFileInfo(path).completeBaseName().replace("[*]", "[*][*]"));
    setWindowFilePath(path);
    pages_->setCurrentWidget(studyPage_);
}

void MainWindow::showStart() {
    controller_->close();
    message_->hide();
    setWindowFilePath({});
    setWindowTitle({});
    startPage_->showRecent(recentStudies());
    pages_->setCurrentWidget(startPage_);
}

void MainWindow::showNotice(const Notice& notice) {
    message_->append(windowText(notice.message), notice.level == Notice::Level::Warning);
}

void MainWindow::showRunEnd(const RunSummary& summary) {
    if (afterStop_) {
        std::exchange(afterStop_, {})();
    } else if (summary.state == RunState::Failed && newRun_) {
        newRun_->showProblem(windowText(summary.errorMessage));
    } else if (summary.state == RunState::Failed) {
        message_->showProblem(windowText(summary.errorMessage));
    }
}

void MainWindow::openFile(const QString& path) {
    using Opener = std::function<void(const QString&)>;
    const auto findOpener = [this, path, kinds = fileKinds_]() -> Opener {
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
        [this](const QString& problem) { message_->showProblem(problem); });
}

void MainWindow::openStudy(const QString& path) {
    const std::filesystem::path file = enginePath(QDir::toNativeSeparators(QFileInfo(path).absoluteFilePath()));
    if (file != controller_->file() || !controller_->status().ours()) {
        whenIdle("open another study", [this, file] {
            message_->hide();
            controller_->open(file);
        });
    }
}

void MainWindow::startDemo(const QString& study) {
    startExample(requestFor(examples().front(), study));
}

void MainWindow::startExample(const TuningRequest& request) {
    whenIdle("tune the example", [this, request] { controller_->start(request); });
}

void MainWindow::offerRun(const QString& source, const QString& study) {
    whenIdle("start another", [this, source, study] {
        newRun_ = new NewRunDialog(source, study, this);
        connect(newRun_, &NewRunDialog::submitted, controller_, &StudyController::start);
        newRun_->open();
    });
}

void MainWindow::whenIdle(const QString& goal, const std::function<void()>& action) {
    const auto stopThenAct = [this, action] {
        if (controller_->status().ours()) {
            afterStop_ = action;
            controller_->stop();
        } else {
            action();
        }
    };
    if (!controller_->status().ours() || controller_->status().state == State::Stopping) {
        stopThenAct();
        return;
    }
    auto* question = new QMessageBox(QMessageBox::NoIcon, "Tunewright", "Stop this run and " + goal + '?', {}, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setInformativeText("Every finished trial is saved. Open the study again to resume where it stopped.");
    QPushButton* stop = makeButton("Stop the run", "stopRun", "primary");
    question->addButton(stop, QMessageBox::AcceptRole);
    question->addButton(makeButton("Keep tuning", "keepTuning"), QMessageBox::RejectRole);
    connect(stop, &QPushButton::clicked, this, stopThenAct);
    question->open();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (controller_->status().ours()) {
        event->ignore();
        whenIdle("quit", [this] { QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection); });
        return;
    }
    QSettings().setValue(geometryKey, saveGeometry());
    studyPage_->saveLayout();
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
