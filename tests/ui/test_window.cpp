// Drives the real window with clicks and keys. The kernels are built and timed by the real workers.
#include "engine/study/database.h"
#include "engine/study/study_writer.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/ui/history_points.h"
#include "tests/ui/window_driver.h"
#include "ui/models/trial_model.h"
#include "ui/models/workload_models.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/history_plot.h"
#include "ui/session/places.h"

#include <QHeaderView>
#include <QJsonArray>
#include <QJsonDocument>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTextDocumentFragment>

using namespace tw;
using namespace tw::ui;

namespace {

const std::string markup = "<b>=1+1</b> \"$(x)\" */";

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

/// Adds trials of the study's one task, as quickly as only SQL can. One in a thousand has unroll=1.
void addTrials(const StudyWriter& writer, int count, double seconds) {
    writer.database().execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
        "INSERT INTO trials (run_id, task_id, conditions_id, baseline, config, status, phase, message, seconds, drift, "
        "finished_at, samples, log) SELECT 1, (SELECT id FROM tasks), 1, 0, '{\"unroll\":' || (i % 1000) || '}', 'ok', "
        "'time', '', ? * (1 + i % 97 / 100.0), 1, 0, '[]', '' FROM n",
        count, seconds);
}

} // namespace

class WindowTest : public WindowDriver {
    Q_OBJECT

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

    QByteArray exported(const QString& format, const QString& name) const {
        click("export");
        click(format);
        enter("path", folder_.filePath(name));
        click("write");
        const bool written = QTest::qWaitFor([&] { return canClick("write"); }, 120'000);
        const QString outcome = textOf("exportMessage");
        click("cancel");
        return written && outcome.contains("Exported") ? contentsOf(folder_.filePath(name)) : outcome.toUtf8();
    }

private slots:
    void fromAModelToALibrary() {
        const QString study = folder_.filePath("whole way.tw");
        QCOMPARE(unnamedControls(), QStringList());
        drop(examplePath());
        AWAIT(canClick("start"));
        QCOMPARE(unnamedControls(), QStringList());
        const int taskRows = rowsOf("taskPreview");
        QVERIFY(taskRows > 2);
        QVERIFY(textOf("study").startsWith(usualStudyFolder()));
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
        clickRow("tasks", 0);

        click("export");
        click("library");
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
        QVERIFY(data().tasks().front().best->lead().verified);
        QCOMPARE(textOf("verdict"), verdictOf(data().tasks().front()));
        AWAIT(textOf("result").endsWith("GFLOPS"));

        click("addBudget");
        chooseBudget("3", "trials in all");
        click("add");
        AWAIT(state() == State::Finished && rowsOf("trials") > 5);
        QCOMPARE(rowsOf("trials"), 8);
    }

    void aRealFailureExplainsItself() {
        enter("operator", "dense:m=2048,n=1024,k=1024");
        click("tuneOperator");
        AWAIT(canClick("start"));
        enter("study", folder_.filePath("timeouts.tw"));
        enter("run-timeout", "0.001");
        chooseBudget("4", "trials in all");
        click("start");
        AWAIT(state() == State::Failed || state() == State::Finished);

        auto* plot = window_->findChild<HistoryPlot*>();
        const auto failures = Study(window_->controller()->file()).trials({.status = Status::RunTimeout});
        QVERIFY(!failures.empty());
        QCOMPARE(pointsOf(plot->history(), History::Failures).size(), failures.size());
        QCOMPARE(pointsOf(plot->history(), History::Trials).size(), 4 - failures.size());
        const QSignalSpy drawn(plot->plot(), &ChartCanvas::afterReplot);
        click("logScale");
        AWAIT(!drawn.isEmpty());
        const Trial& failure = failures.back();
        QTest::mouseClick(plot->plot(), Qt::LeftButton, {}, plot->plot()->pixelOfTrial(failure.id)->toPoint());
        QVERIFY(!failure.command.empty());
        AWAIT(textOf("command") == qtText(failure.command));
        QCOMPARE(textOf("result"), "Run timeout");
        QCOMPARE(textOf("message"),
                 "The kernel took longer than its limit of 0.001 s; raise it with the “Run timeout” setting.");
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

    void usersTextStaysTextInExportsAndCommands() {
        const test::TextModel model("(float[4,8] x, float[8,8] A) => (float[] y) { y = MatMul(x, A) }");
        const QString awkward = folder_.filePath("it's =1+1 $(x) & %1.onnx");
        QVERIFY(QFile::copy(qtPath(model.path()), awkward));
        drop(awkward);
        AWAIT(canClick("start"));
        VERIFY_CONTAINS(textOf("commandLine"), qtText(shellWord(qtPath(enginePath(awkward)).toStdString())));
        click("cancel");

        window_->openFile(writeStudy("exported markup.tw"));
        AWAIT(rowsOf("trials") == 2);
        enter("words", "\"$(x)\" <b>=1+1</b>");
        QCOMPARE(rowsOf("trials"), 2);
        const QByteArray page = exported("html", "markup.html");
        QVERIFY(!page.contains("<b>=1+1"));
        VERIFY_CONTAINS(QTextDocumentFragment::fromHtml(page).toPlainText(), qtText(markup));
        QVERIFY(exported("csv", "markup.csv").contains("<b>=1+1</b> \"\"$(x)\"\" */"));
        enter("words", "'); DROP TABLE trials; --");
        QCOMPARE(rowsOf("trials"), 0);
        QCOMPARE(storedTrials(), 3);
    }

    void aLargeStudyStaysPutWhileMoreArrives() {
        // A tester reads every row after every change.
        testsModels_ = false;
        const QString path = folder_.filePath("large.tw");
        const Task task = taskFor(parseOperator("dense:m=100,n=100,k=100"));
        StudyWriter writer(enginePath(path));
        Run run{.workload = writer.addWorkload({.kind = "operator", .source = task.spec, .tasks = {{task}}})};
        writer.addRun(run);
        addTrials(writer, 60'000, 1e-4);
        addTrials(writer, 1, 1e-6);
        addTrials(writer, 39'999, 1e-4);
        constexpr int outlier = 60'000;
        window_->openFile(path);
        AWAIT(rowsOf("trials") == 100'000);

        auto* plot = window_->findChild<HistoryPlot*>();
        QSignalSpy drawn(plot->plot(), &ChartCanvas::afterReplot);
        click("logScale");
        AWAIT(!drawn.isEmpty());
        const QPointF spot = *plot->plot()->pixelOfTrial(data().trials()[outlier].id);
        QVERIFY(plot->plot()->grab().toImage().pixelColor(qFloor(spot.x()), qFloor(spot.y())) != colors().surface);
        QTest::mouseClick(plot->plot(), Qt::LeftButton, {}, spot.toPoint());
        AWAIT(textOf("result") == "1,980 GFLOPS");
        QTest::keyClick(plot->plot(), Qt::Key_Plus);
        auto* table = shown<QTableView>("trials");
        QHeaderView* header = table->horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionPosition(TrialModel::Time) + 20, 12});
        AWAIT(table->model()->index(0, TrialModel::Id).data().toInt() == outlier + 1);
        table->verticalScrollBar()->setValue(50'000);
        const QVariant top = table->indexAt({1, 1}).data();
        const QPointF zoomed = *plot->plot()->pixelOfTrial(data().trials()[90'000].id);

        drawn.clear();
        addTrials(writer, 100, 1e-4);
        AWAIT(rowsOf("trials") == 100'100 && !drawn.isEmpty());
        QCOMPARE(*plot->plot()->pixelOfTrial(data().trials()[90'000].id), zoomed);
        QCOMPARE(table->indexAt({1, 1}).data(), top);
        QCOMPARE(table->selectionModel()->selectedRows().value(0).data().toInt(), outlier + 1);

        press(Qt::CTRL | Qt::Key_F);
        QTest::keyClicks(QApplication::focusWidget(), "unroll=1");
        constexpr int matching = 60 + 1 + 40 + 1;
        AWAIT(rowsOf("trials") == matching);
        QCOMPARE(std::ssize(pointsOf(plot->history(), History::Trials)), matching);
        QCOMPARE(exported("csv", "filtered.csv").count('\n'), 1 + matching);
    }

    void theDialogStartsFromTheSettingsFile() {
        const std::filesystem::path settings = enginePath(qEnvironmentVariable("TUNEWRIGHT_SETTINGS"));
        test::writeBytes(settings,
                         "tuner = 'ga'\nseed = 7\n[[device]]\nkey = 'board'\nkind = 'command'\ncommand = ['true']\n");
        const auto tidy = qScopeGuard([&settings] { std::filesystem::remove(settings); });
        window_->openFile("dense:m=8,n=8,k=8");
        AWAIT(canClick("start"));
        QCOMPARE(shown<QComboBox>("tuner")->currentData(), "ga");
        QTest::keyClick(shown("device"), Qt::Key_Down);
        VERIFY_CONTAINS(textOf("commandLine"), "--device board");

        QVERIFY(shown("winograd"));
        clickTab("options", "More");
        QCOMPARE(textOf("seed"), "7");
        enter("cooldown", "soon");
        QVERIFY(!canClick("start") && textOf("runProblem").startsWith("Cooldown"));
        enter("cooldown", "2s");
        QVERIFY(canClick("start") && !shown("runProblem"));
        VERIFY_CONTAINS(textOf("commandLine"), "--cooldown 2s");
        QCOMPARE(unnamedControls(), QStringList());
    }

    void anEditedKernelsResultsAreMarkedStale() {
        for (const QString name : {"transpose.toml", "transpose.cpp"}) {
            QVERIFY(QFile::copy(examplePath("transpose/" + name), folder_.filePath(name)));
        }
        drop(folder_.filePath("transpose.toml"));
        AWAIT(canClick("start"));
        QVERIFY(!shown("winograd"));
        enter("study", folder_.filePath("transpose.tw"));
        chooseBudget("2", "trials in all");
        click("start");
        AWAIT(state() == State::Finished);
        const auto* table = shown<QTableView>("trials");
        QVERIFY(window_->findChild<HistoryPlot*>()->history().unit().isTime() &&
                table->isColumnHidden(TrialModel::Gflops));

        const QString source = folder_.filePath("transpose.cpp");
        test::writeBytes(enginePath(source), contentsOf(source).toStdString() + "int changed;\n");
        AWAIT(table->model()->index(0, TrialModel::Result).data() == "Stale");
        QCOMPARE(textOf("verdict"), "Stale results");
        VERIFY_CONTAINS(table->model()->index(0, TrialModel::Result).data(Qt::ToolTipRole).toString(),
                        "source changed");
    }

    void opensAnotherTunersLog() {
        const QString log = folder_.filePath("cache.json");
        test::writeBytes(enginePath(log), "{\"device_name\": \"A GPU\", \"kernel_name\": \"add\", "
                                          "\"tune_params_keys\": [\"block\"], \"tune_params\": {\"block\": [32, 64]}, "
                                          "\"cache\": {\n\"32\": {\"block\": 32, \"time\": 2.0},\n"
                                          "\"64\": {\"block\": 64, \"time\": 1.0}\n}}");
        drop(log);
        AWAIT(rowsOf("trials") == 2 && textOf("time") == "1.00 ms");
        QCOMPARE(textOf("verdict"), "Measured by Kernel Tuner");
        QVERIFY(!shown("pauseOrResume") && !shown("addBudget") && !window_->command("tryConfig")->isEnabled());
    }

    void everyPanelFitsAndIsNamed() {
        window_->openFile(writeStudy("panels.tw"));
        AWAIT(rowsOf("trials") == 2);
        for (const char* name : {"views", "tables"}) {
            const auto* tabs = shown<QTabWidget>(name);
            for (int tab = 0; tab < tabs->count(); ++tab) {
                if (tabs->isTabVisible(tab)) {
                    clickTab(name, tabs->tabText(tab));
                    QCoreApplication::processEvents();
                    QCOMPARE(unnamedControls(), QStringList());
                    QCOMPARE(window_->minimumSizeHint().expandedTo({1280, 632}), QSize(1280, 632));
                }
            }
        }
        press(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
        QVERIFY(!shown("tables") && !shown("inspector"));
        press(Qt::CTRL | Qt::Key_F);
        QVERIFY(shown("words")->hasFocus() && shown("inspector"));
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
        AWAIT(textOf("workloadMessage").contains("Enter the size"));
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

    void takesARangeAndSaysWhetherTheModelCanBeExported() {
        const test::TextModel model("(int64[N,L] ids, float[50,16] E, float[16,8] W) => (float[] y) "
                                    "{ x = Gather(E, ids) y = MatMul(x, W) }");
        window_->openFile(qtPath(model.path()));
        AWAIT(textOf("workloadMessage").contains("Enter the size"));
        enter("dimension L", "9..1");
        AWAIT(textOf("workloadMessage").contains("9..1"));
        QVERIFY(!canClick("start"));
        enter("dimension L", "1..64");
        AWAIT(canClick("start"));
        VERIFY_CONTAINS(textOf("workloadMessage"), "can be exported");
        VERIFY_CONTAINS(textOf("commandLine"), "L=1..64");
        photograph("range", shown("start")->window());
        click("cancel");

        const test::TextModel blocked("(float[2,16] x, float[16,8] W) => (int64[] y) "
                                      "{ z = MatMul(x, W) y = NonZero(z) }");
        window_->openFile(qtPath(blocked.path()));
        AWAIT(textOf("workloadMessage").contains("NonZero"));
        QVERIFY(canClick("start"));
        photograph("blocked", shown("start")->window());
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

    void theLookIsRemembered() {
        window_->openFile(writeStudy("look.tw"));
        AWAIT(shown("inspector"));
        const auto paper = [this] { return shown("historyCanvas")->grab().toImage().pixelColor(1, 1).lightness(); };
        choose("dark");
        AWAIT(paper() < 64);
        shown("inspectorDock")->close();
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
