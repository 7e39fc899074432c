#include "ui/main_window.h"

#include "engine/store/study.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/fields.h"
#include "ui/dialogs/new_run_dialog.h"
#include "ui/panels/run_bar.h"
#include "ui/panels/start_page.h"
#include "ui/panels/study_page.h"
#include "ui/session/background.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QActionGroup>
#include <QApplication>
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
constexpr auto appearanceKey = "appearance";
constexpr double demoSeconds = 60;

Appearance chosenAppearance() {
    const QString name = QSettings().value(appearanceKey).toString();
    return name == "light" ? Appearance::Light : name == "dark" ? Appearance::Dark : Appearance::System;
}

void addAppearanceMenu(QMenu* view) {
    QMenu* menu = view->addMenu("&Appearance");
    auto* group = new QActionGroup(menu);
    for (const auto& [title, name, appearance] :
         {std::tuple("As the &System", "system", Appearance::System), std::tuple("&Light", "light", Appearance::Light),
          std::tuple("&Dark", "dark", Appearance::Dark)}) {
        QAction* action = group->addAction(menu->addAction(title));
        action->setObjectName(name);
        action->setCheckable(true);
        action->setChecked(appearance == chosenAppearance());
        QObject::connect(action, &QAction::triggered, menu, [action] {
            QSettings().setValue(appearanceKey, action->objectName());
            restoreAppearance();
        });
    }
}

QString droppedFile(const QMimeData* data) {
    return data->urls().size() == 1 ? QDir::toNativeSeparators(data->urls().constFirst().toLocalFile()) : QString();
}

void showAbout(QWidget* parent) {
    QMessageBox::about(
        parent, "About Tunewright",
        "Tunewright " + QApplication::applicationVersion() +
            " finds the fastest correct CPU kernels.\n\nIt is free software under the GNU GPL, version 3 "
            "or later. The code that it exports is yours, without conditions.");
}

} // namespace

void restoreAppearance() {
    applyAppearance(chosenAppearance());
}

MainWindow::MainWindow()
    : controller_(new StudyController(this)), message_(new MessageBar), pages_(new QStackedWidget) {
    setWindowIcon(applicationIcon());
    setAcceptDrops(true);
    message_->setObjectName("windowMessage");
    createActions();
    runBar_ = new RunBar(controller_, actions_);
    startPage_ = new StartPage(actions_);
    studyPage_ = new StudyPage(controller_, actions_);
    pages_->addWidget(startPage_);
    pages_->addWidget(studyPage_);
    createMenus();

    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(runBar_);
    layout->addWidget(message_);
    layout->addWidget(pages_, 1);

    connect(startPage_, &StartPage::operatorChosen, this, [this](const QString& spec) { offerRun(spec); });
    connect(startPage_, &StartPage::studyChosen, this, &MainWindow::openFile);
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

void MainWindow::createActions() {
    const auto make = [this](const char* object, const QString& menuText, const QString& buttonText,
                             const QKeySequence& shortcut, const std::function<void()>& handler) {
        auto* action = new QAction(menuText, this);
        action->setObjectName(object);
        action->setIconText(buttonText);
        action->setShortcut(shortcut);
        connect(action, &QAction::triggered, this, handler);
        return action;
    };
    actions_.newRun = make("newRun", "&New Run…", {}, QKeySequence::New, [this] { offerRun({}); });
    actions_.open = make("open", "&Open…", "Open…", QKeySequence::Open, [this] {
        chooseFile(this, "Open a Model or a Study", QFileDialog::ExistingFile,
                   QString("Models and studies (*.onnx *%1);;All files (*)").arg(studySuffix), {},
                   [this](const QString& path) { openFile(path); });
    });
    actions_.example = make("example", "Tune the E&xample", "Tune the example", {}, [this] { startDemo(); });
    actions_.closeStudy = make("closeStudy", "&Close Study", {}, QKeySequence::Close,
                               [this] { whenIdle("close the study", [this] { showStart(); }); });
    actions_.exportResults = make("export", "&Export…", "Export…", Qt::CTRL | Qt::Key_E, [this] {
        (new ExportDialog(controller_->file(), *controller_->data(), this))->open();
    });
    actions_.pauseOrResume = make("pauseOrResume", "&Pause", "Pause", Qt::CTRL | Qt::Key_R, [this] {
        if (controller_->status().state == State::Running) {
            controller_->pause();
        } else {
            message_->hide();
            controller_->resume();
        }
    });
    actions_.finishEarly =
        make("finishEarly", "&Finish Now and Verify", {}, {}, [this] { controller_->finishEarly(); });
    actions_.stop = make("stop", "&Stop", "Stop", Qt::CTRL | Qt::Key_Period, [this] { controller_->stop(); });
    actions_.stop->setToolTip("Ends the run at once. Every finished trial is kept.");
    actions_.addBudget =
        make("addBudget", "Tune &More…", "Tune more…", Qt::CTRL | Qt::Key_B, [this] { askForBudget(); });
    actions_.addBudget->setToolTip("Adds time or trials to the budget.");
    actions_.otherOptions = make("otherOptions", "Tune with Other &Options…", {}, {}, [this] {
        offerRun(qtText(controller_->data()->workload().source), qtPath(controller_->file()));
    });
    actions_.find = make("find", "&Filter Trials", {}, QKeySequence::Find, [] {});
}

void MainWindow::createMenus() {
    QMenu* file = menuBar()->addMenu("&File");
    file->addActions({actions_.newRun, actions_.open});
    QMenu* recent = file->addMenu("Open &Recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(recent); });
    file->addAction(actions_.example);
    file->addSeparator();
    file->addAction(actions_.exportResults);
    file->addSeparator();
    file->addAction(actions_.closeStudy);
    file->addAction("&Quit", Qt::CTRL | Qt::Key_Q, this, &QWidget::close)->setMenuRole(QAction::QuitRole);

    QMenu* run = menuBar()->addMenu("&Run");
    run->addActions({actions_.pauseOrResume, actions_.finishEarly, actions_.stop});
    run->addSeparator();
    run->addActions({actions_.addBudget, actions_.otherOptions});

    QMenu* view = menuBar()->addMenu("&View");
    view->addAction(actions_.find);
    view->addSeparator();
    view->addActions(studyPage_->panelToggles());
    view->addAction("&Reset Layout", studyPage_, &StudyPage::resetLayout);
    view->addSeparator();
    addAppearanceMenu(view);

    QMenu* help = menuBar()->addMenu("&Help");
    help->addAction("&About Tunewright", this, [this] { showAbout(this); })->setMenuRole(QAction::AboutRole);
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
    connect(controller_, &StudyController::statusChanged, this, &MainWindow::updateActions);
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

void MainWindow::updateActions() {
    const RunStatus status = controller_->status();
    const bool isOpen = !controller_->file().empty();
    const bool hasRun = !controller_->data()->runs().empty();
    const bool going = status.state == State::Running || status.state == State::Paused;
    const bool resumes = status.state == State::Paused || status.unfinished();
    actions_.pauseOrResume->setText(resumes ? "&Resume" : "&Pause");
    actions_.pauseOrResume->setIconText(resumes ? "Resume" : "Pause");
    actions_.pauseOrResume->setEnabled(going || resumes);
    actions_.finishEarly->setEnabled(going);
    actions_.stop->setEnabled(going);
    actions_.addBudget->setEnabled(hasRun && status.state != State::Elsewhere && status.state != State::Stopping);
    actions_.otherOptions->setEnabled(hasRun && status.state != State::Elsewhere);
    actions_.exportResults->setEnabled(!controller_->data()->trials().empty());
    actions_.closeStudy->setEnabled(isOpen);
    actions_.find->setEnabled(isOpen);
    runBar_->setVisible(isOpen || status.ours());
}

void MainWindow::showStudy() {
    const QString path = qtPath(controller_->file());
    rememberStudy(path);
    setWindowTitle(QFileInfo(path).completeBaseName().replace("[*]", "[*][*]"));
    pages_->setCurrentWidget(studyPage_);
}

void MainWindow::showStart() {
    controller_->close();
    message_->hide();
    setWindowTitle({});
    startPage_->showRecent(recentStudies());
    pages_->setCurrentWidget(startPage_);
}

void MainWindow::showNotice(const Notice& notice) {
    message_->append(qtText(notice.message), notice.level == Notice::Level::Warning);
}

void MainWindow::showRunEnd(const RunSummary& summary) {
    if (afterStop_) {
        std::exchange(afterStop_, {})();
    } else if (summary.state == RunState::Failed && newRun_) {
        newRun_->showProblem(qtText(summary.errorMessage));
    } else if (summary.state == RunState::Failed) {
        message_->showProblem(qtText(summary.errorMessage));
    }
}

void MainWindow::openFile(const QString& path) {
    const QString absolute = QDir::toNativeSeparators(QFileInfo(path).absoluteFilePath());
    const auto open = [this, path, absolute](bool isStudy) {
        if (!isStudy) {
            offerRun(path);
        } else if (enginePath(absolute) != controller_->file() || !controller_->status().ours()) {
            whenIdle("open another study", [this, absolute] {
                message_->hide();
                controller_->open(enginePath(absolute));
            });
        }
    };
    fetchInBackground(
        this, [path] { return path.endsWith(studySuffix) || Study::isStudy(enginePath(path)); }, open,
        [this](const QString& problem) { message_->showProblem(problem); });
}

void MainWindow::startDemo(const QString& study) {
    whenIdle("tune the example", [this, study] {
        message_->hide();
        controller_->start({.study = enginePath(study.isEmpty() ? newStudyPath(examplePath()) : study),
                            .workload = Workload{examplePath().toStdString()},
                            .budget = {.seconds = demoSeconds}});
    });
}

void MainWindow::offerRun(const QString& source, const QString& study) {
    whenIdle("start another", [this, source, study] {
        newRun_ = new NewRunDialog(source, study, this);
        connect(newRun_, &NewRunDialog::submitted, this, [this](const TuningRequest& request) {
            message_->hide();
            controller_->start(request);
        });
        newRun_->open();
    });
}

void MainWindow::askForBudget() {
    const std::vector<Run>& runs = controller_->data()->runs();
    const auto first =
        std::find_if(runs.begin(), runs.end(), [&](const Run& run) { return run.id == runs.back().firstRun; });
    auto* dialog = new BudgetDialog(first == runs.end() ? Budget() : first->budget, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        message_->hide();
        controller_->addBudget(dialog->budget());
    });
    dialog->open();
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
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Never a move, after which the file manager would delete the file.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    openFile(droppedFile(event->mimeData()));
}

} // namespace tw::ui
