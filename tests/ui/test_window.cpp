// Drives the real window with clicks and keys. The kernels are built and timed by the real workers.
#include "engine/store/study_writer.h"
#include "tests/graph/text_model.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/main_window.h"
#include "ui/models/trial_model.h"
#include "ui/models/workload_models.h"
#include "ui/plots/history_plot.h"
#include "ui/session/places.h"
#include "ui/session/study_controller.h"

#include <QAbstractItemModelTester>
#include <QAccessible>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLineEdit>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QSettings>
#include <QSignalSpy>
#include <QStandardPaths>
#include <QTest>
#include <QThreadPool>

using namespace tw;
using namespace tw::ui;
using State = RunStatus::State;

/// Patient enough for a machine that is busy with other work.
#define AWAIT(condition) QVERIFY(QTest::qWaitFor([&] { return static_cast<bool>(condition); }, 120'000))

namespace {

const std::string markup = "<b>=1+1</b> \"$(x)\" */";

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_{QDir::tempPath() + "/window é 窓 XXXXXX"};
    std::unique_ptr<MainWindow> window_;

    template <typename Widget = QWidget>
    Widget* shown(const QString& name) const {
        for (Widget* widget : window_->findChildren<Widget*>(name)) {
            if (widget->isVisible()) {
                return widget;
            }
        }
        return nullptr;
    }

    bool canClick(const QString& name) const { return shown(name) != nullptr && shown(name)->isEnabled(); }

    void click(const QString& name) const {
        AWAIT(canClick(name));
        QTest::mouseClick(shown(name), Qt::LeftButton, {}, {10, shown(name)->height() / 2});
    }

    /// Pastes, since QTest types nothing but ASCII.
    void enter(const QString& name, const QString& text) const {
        AWAIT(canClick(name));
        QGuiApplication::clipboard()->setText(text);
        QTest::keyClick(shown(name), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(shown(name), Qt::Key_V, Qt::ControlModifier);
    }

    void chooseBudget(const QString& amount, const QString& unit) const {
        enter("amount", amount);
        while (shown<QComboBox>("unit")->currentText() != unit) {
            const bool atEnd = shown<QComboBox>("unit")->currentIndex() + 1 == shown<QComboBox>("unit")->count();
            QTest::keyClick(shown("unit"), atEnd ? Qt::Key_Home : Qt::Key_Down);
        }
    }

    void clickRow(const QString& name, int row) const {
        const auto* table = shown<QTableView>(name);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(row, 0)).center());
    }

    void choose(const QString& action) const { window_->findChild<QAction*>(action)->trigger(); }

    QString textOf(const QString& name) const {
        if (const auto* box = shown<QPlainTextEdit>(name)) {
            return box->toPlainText();
        }
        const QWidget* widget = shown(name);
        const auto* bar = dynamic_cast<const MessageBar*>(widget);
        return bar != nullptr ? bar->text() : widget != nullptr ? widget->property("text").toString() : QString();
    }

    int rowsOf(const QString& name) const { return shown(name) ? shown<QTableView>(name)->model()->rowCount() : 0; }
    State state() const { return window_->controller()->status().state; }
    const StudyData& data() const { return *window_->controller()->data(); }
    int storedTrials() const { return static_cast<int>(Study(window_->controller()->file()).trials().size()); }

    void openWindow() {
        window_ = std::make_unique<MainWindow>();
        for (TableModel* model : modelsOfWindow()) {
            new QAbstractItemModelTester(model, model);
        }
        window_->resize(1280, 720);
        window_->show();
        QVERIFY(QTest::qWaitForWindowExposed(window_.get()));
    }

    QList<TableModel*> modelsOfWindow() const {
        QList<TableModel*> models;
        for (const QTableView* table : window_->findChildren<QTableView*>()) {
            models << dynamic_cast<TableModel*>(table->model());
        }
        return models;
    }

    void drop(const QString& path) const {
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter({50, 50}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_.get(), &enter);
        QVERIFY(enter.isAccepted());
        QDropEvent drop({50, 50}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_.get(), &drop);
    }

    QStringList unnamedControls() const {
        QStringList unnamed;
        for (QWidget* widget : window_->findChildren<QWidget*>()) {
            if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr &&
                QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty()) {
                unnamed << widget->metaObject()->className() + (' ' + widget->objectName());
            }
        }
        return unnamed;
    }

    /// A study with a success and a failure full of markup under one thread, and a success under two.
    QString writeStudy(const QString& name) const {
        QString path = folder_.filePath(name);
        const Task task = taskFor(parseOperator("dense:m=100,n=100,k=100"));
        StudyWriter writer(enginePath(path));
        const auto workload = writer.addWorkload({.kind = "operator", .source = task.spec, .tasks = {.tasks = {task}}});
        for (const int threads : {2, 1}) {
            Run run{.workload = workload, .conditions = {.cpu = markup, .threads = threads, .timing = "warm"}};
            writer.addRun(run);
            Trial trial{.run = run.id,
                        .task = task.id,
                        .baseline = true,
                        .config = {{markup, markup}},
                        .seconds = 1e-4 / threads};
            writer.addTrial({trial});
            if (threads == 1) {
                writer.addTrial({{.run = run.id,
                                  .task = task.id,
                                  .config = trial.config,
                                  .outcome = {Status::BuildError, Phase::Link, markup, "log " + markup},
                                  .command = "command " + markup}});
            }
        }
        return path;
    }

private slots:
    void initTestCase() {
        QLocale::setDefault(QLocale::English);
        QStandardPaths::setTestModeEnabled(true);
        QCoreApplication::setOrganizationName("Tunewright tests");
        QSettings::setDefaultFormat(QSettings::IniFormat);
        QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, folder_.path());
        applyAppearance(Appearance::Light);
    }

    void init() {
        QSettings().clear();
        openWindow();
    }

    void cleanup() {
        window_.reset();
        QThreadPool::globalInstance()->waitForDone();
    }

    void fromAModelToALibrary() {
        const QString study = folder_.filePath("whole way.tw");
        QCOMPARE(unnamedControls(), QStringList());
        drop(examplePath());
        AWAIT(canClick("start"));
        QCOMPARE(unnamedControls(), QStringList());
        const int taskRows = rowsOf("taskPreview");
        QVERIFY(taskRows > 2);
        QVERIFY(QDir::fromNativeSeparators(textOf("study"))
                    .startsWith(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)));
        enter("study", study);
        chooseBudget("30", "minutes");
        VERIFY_CONTAINS(textOf("commandLine"), "whole way.tw");
        click("start");

        AWAIT(data().total().seconds);
        QVERIFY(!shown("newRunDialog"));
        QCOMPARE(rowsOf("tasks"), taskRows);
        QVERIFY(window_->width() <= 1280 && window_->height() <= 720);
        QCOMPARE(unnamedControls(), QStringList());

        click("pauseOrResume");
        AWAIT(state() == State::Paused && window_->controller()->status().activity == Activity::Paused);
        const int paused = storedTrials();
        AWAIT(rowsOf("trials") == paused);
        QTest::qWait(700);
        QCOMPARE(storedTrials(), paused);
        QCOMPARE(textOf("pauseOrResume"), "Resume");
        click("pauseOrResume");
        AWAIT(rowsOf("trials") > paused);

        click("stop");
        AWAIT(state() == State::Stopped);
        const int trials = storedTrials();
        QCOMPARE(rowsOf("trials"), trials);
        clickRow("tasks", 1);
        QCOMPARE(rowsOf("trials"), std::ssize(data().tasks().front().trials));

        click("export");
        enter("name", "net");
        enter("path", folder_.filePath("library"));
        QCOMPARE(unnamedControls(), QStringList());
        click("write");
        AWAIT(canClick("write"));
        VERIFY_CONTAINS(textOf("exportMessage"), "Exported");
        QVERIFY(contentsOf(folder_.filePath("library/include/net.h")).contains(data().tasks().front().task.id.c_str()));
        click("json");
        click("write");
        AWAIT(canClick("write"));
        QCOMPARE(QJsonDocument::fromJson(contentsOf(folder_.filePath("net.json"))).array().size(), trials);
        click("cancel");

        QVERIFY(window_->close());
        openWindow();
        click("recentStudy");
        AWAIT(rowsOf("trials") == trials);
        QCOMPARE(state(), State::Stopped);
        click("pauseOrResume");
        AWAIT(rowsOf("trials") > trials);
    }

    void moreBudgetEndsInAVerdict() {
        enter("operator", "dense:m=32,n=48,k=40");
        QTest::keyClick(shown("operator"), Qt::Key_Return);
        AWAIT(canClick("start"));
        enter("study", folder_.filePath("no such folder/more.tw"));
        chooseBudget("5", "trials in all");
        click("start");
        AWAIT(textOf("runProblem").contains("no such folder"));
        enter("study", folder_.filePath("more.tw"));
        click("start");
        AWAIT(state() == State::Finished);
        QCOMPARE(rowsOf("trials"), 5);
        QVERIFY(data().tasks().front().best->verdict);
        QCOMPARE(textOf("verdict"), verdictOf(data().tasks().front()));
        AWAIT(textOf("result").endsWith("GFLOPS"));

        click("addBudget");
        chooseBudget("3", "trials in all");
        click("add");
        // Added in mid-run, it waits for its turn.
        choose("addBudget");
        chooseBudget("2", "trials in all");
        click("add");
        AWAIT(state() == State::Finished);
        QCOMPARE(rowsOf("trials"), 10);
    }

    void aRealFailureExplainsItself() {
        enter("operator", "dense:m=2048,n=1024,k=1024");
        click("tuneOperator");
        AWAIT(canClick("start"));
        enter("study", folder_.filePath("timeouts.tw"));
        enter("runTimeout", "0.001");
        chooseBudget("4", "trials in all");
        click("start");
        AWAIT(state() == State::Failed || state() == State::Finished);

        auto* plot = window_->findChild<HistoryPlot*>();
        const auto failures = Study(window_->controller()->file()).trials({.status = Status::RunTimeout});
        QVERIFY(!failures.empty());
        QCOMPARE(plot->history().failures.size(), failures.size());
        QCOMPARE(plot->history().results.size(), 4 - failures.size());
        const QSignalSpy drawn(plot, &HistoryPlot::drawn);
        click("logScale");
        AWAIT(!drawn.isEmpty());
        const Trial& failure = failures.back();
        QTest::mouseClick(plot->canvas(), Qt::LeftButton, {},
                          plot->pixelOfTrial(data().indexOfTrial(failure.id))->toPoint());
        QVERIFY(!failure.command.empty());
        AWAIT(textOf("command") == qtText(failure.command));
        QCOMPARE(textOf("result"), "Run timeout");
        QCOMPARE(textOf("message"), qtText(failure.outcome.message));
        QCOMPARE(shown<QTableView>("trials")->selectionModel()->selectedRows().value(0).data().toInt(), failure.id);
    }

    void aFailuresTextStaysText() {
        window_->openFile(writeStudy("markup.tw"));
        AWAIT(rowsOf("trials") == 2);
        QCOMPARE(state(), State::Interrupted);
        clickRow("trials", 0);
        AWAIT(textOf("result") == "Build error");
        QCOMPARE(textOf("phase"), "Failed while linking");
        QCOMPARE(textOf("message"), qtText(markup));
        QCOMPARE(textOf("log"), qtText("log " + markup));
        click("copy");
        QCOMPARE(QGuiApplication::clipboard()->text(), qtText("log " + markup));
        for (const QLabel* label : window_->findChildren<QLabel*>()) {
            QVERIFY(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText);
        }
    }

    void otherConditionsAreKeptApart() {
        window_->openFile(writeStudy("threads.tw"));
        AWAIT(rowsOf("trials") == 2);
        QCOMPARE(textOf("time"), "100 µs → 100 µs");
        QTest::keyClick(shown("conditions"), Qt::Key_Up);
        AWAIT(rowsOf("trials") == 1);
        QCOMPARE(textOf("time"), "50.0 µs → 50.0 µs");
    }

    void anExportAsksBeforeItReplaces() {
        const QString study = writeStudy("replace.tw");
        const QString table = folder_.filePath("table.csv");
        test::writeBytes(enginePath(table), "precious");
        window_->openFile(study);
        click("export");
        click("csv");
        enter("path", table);
        click("write");
        AWAIT(textOf("exportMessage").contains("exists already"));
        QCOMPARE(contentsOf(table), "precious");
        click("offer");
        AWAIT(textOf("exportMessage").contains("Exported"));
        QVERIFY(contentsOf(table).contains("build_error"));
    }

    void asksForUnknownDimensions() {
        const test::TextModel model("(float[N,3,H,W] x, float[8,3,3,3] K) => (float[] y) { y = Conv(x, K) }");
        window_->openFile(qtPath(model.path()));
        AWAIT(textOf("workloadMessage").contains("Enter the sizes"));
        QCOMPARE(textOf("dimension N"), "1");
        QVERIFY(!canClick("start"));
        enter("dimension H", "2");
        enter("dimension W", "12");
        AWAIT(textOf("workloadMessage").contains("node 'y'"));
        QVERIFY(!canClick("start"));
        enter("dimension H", "10");
        AWAIT(canClick("start"));
        QCOMPARE(shown<QTableView>("taskPreview")->model()->index(0, 0).data(detailRole).toString(), "10×12");
        VERIFY_CONTAINS(textOf("commandLine"), "H=10");
    }

    void badFilesAreRefusedInline() {
        window_->openFile(writeStudy("good.tw"));
        AWAIT(rowsOf("trials") == 2);
        for (const QString name : {"page.tw", "page.onnx"}) {
            test::writeBytes(enginePath(folder_.filePath(name)), "<!DOCTYPE html><html></html>");
            drop(folder_.filePath(name));
            AWAIT(textOf(name.endsWith("onnx") ? "workloadMessage" : "windowMessage").contains(name));
            QCOMPARE(contentsOf(folder_.filePath(name)), "<!DOCTYPE html><html></html>");
        }
        QVERIFY(!canClick("start"));
        click("cancel");
        QCOMPARE(rowsOf("trials"), 2);
    }

    void closingInMidRunAsksAndLosesNothing() {
        const QString study = folder_.filePath("demo.tw");
        window_->startDemo(study);
        AWAIT(rowsOf("trials") > 0);
        QVERIFY(!window_->close());
        click("keepTuning");
        QCOMPARE(state(), State::Running);

        QVERIFY(!window_->close());
        const int seen = rowsOf("trials");
        click("stopRun");
        AWAIT(!window_->isVisible());
        const Study saved(enginePath(study));
        QVERIFY(std::ssize(saved.trials()) >= seen);
        QCOMPARE(saved.runs().back().state, RunState::Stopped);
        QVERIFY(!saved.isBeingTuned());
    }

    void followsTheCommandLine() {
        const QString study = folder_.filePath("shared.tw");
        const auto tune = [&](QProcess& tuner, const QString& option, const QString& budget) {
            tuner.start(QCoreApplication::applicationDirPath() + "/tunewright-cli",
                        {"tune", "dense:m=64,n=96,k=128", "--study", study, option, budget});
        };
        QProcess first;
        tune(first, "--trials", "2");
        AWAIT(first.state() == QProcess::NotRunning);
        window_->openFile(study);
        AWAIT(rowsOf("trials") == 2);

        QProcess second;
        tune(second, "--trials", "20");
        AWAIT(second.state() == QProcess::NotRunning);
        QCOMPARE(second.exitCode(), 0);
        AWAIT(rowsOf("trials") == 22 && state() == State::Finished);

        QProcess endless;
        tune(endless, "--time", "1800s");
        AWAIT(state() == State::Elsewhere && rowsOf("trials") > 22);
        QVERIFY(!canClick("stop") && !canClick("addBudget"));
        QVERIFY(textOf("timeLeft").endsWith("left"));
        endless.kill();
        AWAIT(state() == State::Interrupted && rowsOf("trials") == storedTrials());
    }

    void theLookIsRemembered() {
        window_->openFile(writeStudy("look.tw"));
        AWAIT(shown("inspector"));
        const auto paper = [this] { return shown("historyCanvas")->grab().toImage().pixelColor(1, 1).lightness(); };
        choose("dark");
        AWAIT(paper() < 64);
        shown("Inspector")->close();
        QVERIFY(window_->close());

        applyAppearance(Appearance::Light);
        restoreAppearance();
        openWindow();
        click("recentStudy");
        AWAIT(shown("historyCanvas") && paper() < 64);
        QVERIFY(!shown("inspector"));
        choose("light");
        AWAIT(paper() > 192);
    }

    void theProgramRefusesBadUsage() {
        for (const QStringList& arguments : {QStringList{"--demo", "a.onnx"}, {"a.onnx", "b.onnx"}, {"--nonsense"}}) {
            QProcess program;
            program.start(QCoreApplication::applicationDirPath() + "/tunewright", arguments);
            QVERIFY(program.waitForFinished(120'000));
            QCOMPARE(program.exitCode(), 2);
            QVERIFY(program.readAllStandardError().contains("--help"));
        }
    }
};

QTEST_MAIN(WindowTest)
#include "test_window.moc"
