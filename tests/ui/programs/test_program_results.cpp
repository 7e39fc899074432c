// What the window shows of a program's trials, as they run and afterwards.
#include "engine/workloads/program/program_text.h"
#include "tests/ui/programs/program_driver.h"
#include "ui/inspector/code_text.h"
#include "ui/models/trial_model.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/history_plot.h"

#include <QJsonDocument>
#include <QLabel>
#include <QListWidget>

using namespace tw;
using namespace tw::ui;

class ProgramResultsTest : public ProgramDriver {
    Q_OBJECT

    /// Every config is tuned once, for all the tests that only look.
    void openTunedStudy() {
        if (files_ && contentsOf("rated.toml") == qtText(programText())) {
            drop(pathOf("rated.tw"));
        } else {
            writeProgram();
            tuneProgram("10");
        }
        AWAIT(rowsOf("trials") == 10 && shown("programCommands"));
    }

    QString visibleLabels() const {
        QStringList texts;
        for (const QLabel* label : window_->findChildren<QLabel*>()) {
            texts << (label->isVisible() ? label->text() : QString());
        }
        return texts.join(' ').simplified();
    }

    const analysis::Chart* visibleChart() const {
        const auto* canvas = shown<ChartCanvas>({});
        return canvas != nullptr ? &canvas->chart() : nullptr;
    }

    void exportTo(const char* format, const char* name) const {
        click(format);
        enter("path", pathOf(name));
        click("write");
        AWAIT(canClick("write"));
        VERIFY_HOLDS(textOf("exportMessage"), "Exported");
    }

private slots:
    void aLongTrialShowsItsOutputAndStops() {
        writeProgram(programText("wait"));
        startProgram("2");
        click("trustCommands");
        AWAIT(shown("tables") && data().isOfProgram());
        clickTab("tables", "Output");
        AWAIT(textOf("liveOutput").contains("step 1 of 2"));
        photograph("live-output");
        click("stop");
        AWAIT(state() == State::Stopped);
        QCOMPARE(storedTrials(), 0);
        AWAIT(hasEnded());
    }

    void theGreatestScoreWinsInItsUnit() {
        openTunedStudy();
        photograph("score");
        QCOMPARE(textOf("time"), "240 MB/s → 600 MB/s");
        AWAIT(textOf("result") == "600 MB/s");
        VERIFY_HOLDS(textOf("verdict"), "2.5");
        VERIFY_HOLDS(visibleLabels(), "not checked");
        VERIFY_HOLDS(qtText(visibleChart()->y.title), "MB/s");

        const auto* table = shown<QTableView>("trials");
        QVERIFY(table->isColumnHidden(TrialModel::Gflops));
        QCOMPARE(table->model()->headerData(TrialModel::Time, Qt::Horizontal), "Score");
        const QModelIndexList best = table->model()->match(table->model()->index(0, TrialModel::Result),
                                                           Qt::DisplayRole, "Best", 1, Qt::MatchExactly);
        QCOMPARE(best.value(0).siblingAtColumn(TrialModel::Time).data(), "600 MB/s");
        QCOMPARE(unnamedControls(), QStringList());
    }

    void theAnalysisKnowsNoTimes() {
        openTunedStudy();
        clickTab("views", "Analysis");
        QVERIFY(!shown("showRoofline"));
        for (const char* view : {"Importance", "HeatMap", "Parallel", "Overlay", "Comparison", "Knob"}) {
            click(QString("show") + view);
            QThreadPool::globalInstance()->waitForDone();
            QTest::qWait(50);
            photograph(QString("analysis-") + view);
            for (const char* word : {"GFLOPS", "faster", "fastest", "speed"}) {
                QVERIFY2(!visibleLabels().contains(word), qPrintable(visibleLabels()));
            }
        }
        AWAIT(visibleChart() && qtText(visibleChart()->y.title).contains("MB/s"));
        for (const char* tab : {"Failures", "Runs", "Workers", "Output"}) {
            clickTab("tables", tab);
            photograph(QString("tab-") + tab);
            QCOMPARE(unnamedControls(), QStringList());
            QCOMPARE(window_->minimumSizeHint().expandedTo({1280, 632}), QSize(1280, 632));
        }
    }

    void aFailedBuildShowsItsLineAndItsCommands() {
        openTunedStudy();
        const auto failed = std::ranges::find(data().trials(), Status::BuildError, &TrialEntry::status);
        QVERIFY(failed != data().trials().end());
        window_->controller()->selection()->revealTrialWithId(failed->id);
        AWAIT(textOf("result") == "Build error" && shown("programCommands"));
        QCOMPARE(textOf("diagnosticText"), "error: level 3 is not supported");
        photograph("failed-build");

        click("copyCommand");
        QCOMPARE(QGuiApplication::clipboard()->text(), textOf("programCommands"));
        QTest::keyClick(shown("shell"), Qt::Key_Home);
        for (const char* part : {"(cd ", "mes études", "export RATED_MODE=", " build 3 "}) {
            VERIFY_HOLDS(textOf("programCommands"), part);
        }
        QTest::keyClick(shown("shell"), Qt::Key_End);
        for (const char* part : {"Set-Location ", "mes études", "$env:RATED_MODE = '", " 'build' '3' "}) {
            VERIFY_HOLDS(textOf("programCommands"), part);
        }

        click("diagnostic");
        AWAIT(textOf("sourceCode").contains("work(LEVEL)"));
        QCOMPARE(shown<CodeText>("sourceCode")->markedLine(), 2);
        photograph("failed-source");
    }

    void theWinnerIsExportedAndCopied() {
        openTunedStudy();
        choose("copyCommands");
        AWAIT(textOf("windowMessage").contains("as commands"));
        VERIFY_HOLDS(QGuiApplication::clipboard()->text(), usualShell() == Shell::Sh ? " run 5" : " 'run' '5'");

        click("export");
        AWAIT(textOf("exportPreview").contains("600 MB/s"));
        QVERIFY(!shown("target"));
        photograph("export", shown("exportDialog"));
        exportTo("library", "out");
        VERIFY_HOLDS(textOf("exportMessage"), "Nothing checked");
        photograph("exported", shown("exportDialog"));
        VERIFY_HOLDS(contentsOf("out/rated.sh"), " run 5");
        VERIFY_HOLDS(contentsOf("out/rated.ps1"), " 'run' '5'");
        VERIFY_HOLDS(contentsOf("out/rated.cmake"), "set(LEVEL ");
        VERIFY_HOLDS(contentsOf("out/include/rated.h"), "#define LEVEL 5");
        QCOMPARE(QJsonDocument::fromJson(contentsOf("out/rated.json").toUtf8())["score"].toDouble(), 600.0);
        click("write");
        AWAIT(textOf("exportMessage").contains("exists already"));

        exportTo("html", "report.html");
        QVERIFY(contentsOf("report.html").contains("600 MB/s"));
    }

    void aRangeIsNarrowedByAConstraint() {
        writeProgram(qtText(programText()).replace("[2, 1, 3, 4, 5]", "{ range = [400, 999] }").toStdString());
        tuneProgram("2");
        choose("editSpace");
        AWAIT(shown("values LEVEL"));
        QCOMPARE(shown<QListWidget>("values LEVEL")->count(), 1);
        VERIFY_HOLDS(shown<QListWidget>("values LEVEL")->item(0)->text(), "From 400 to 999");
        photograph("space", shown("spaceDialog"));
        enter("constraints", "LEVEL < 500");
        click("apply");
        AWAIT(contentsOf("rated.toml").contains("LEVEL < 500"));
        VERIFY_HOLDS(contentsOf("rated.toml"), "{ range = [400, 999] }");
    }

    void aLongUnitIsNotCutShort() {
        writeProgram(qtText(programText()).replace("MB/s", "requests a second").toStdString());
        tuneProgram("1");
        const auto* table = shown<QTableView>("trials");
        QVERIFY(table->columnWidth(TrialModel::Time) > table->fontMetrics().horizontalAdvance("240 requests a second"));
    }
};

QTEST_MAIN(ProgramResultsTest)
#include "test_program_results.moc"
