// The start page's examples of programs.
#include "engine/base/platform/host.h"
#include "tests/ui/programs/program_driver.h"
#include "ui/session/places.h"

#include <QScrollArea>
#include <QScrollBar>

using namespace tw;
using namespace tw::ui;

class ProgramExamplesTest : public ProgramDriver {
    Q_OBJECT

private slots:
    void allFitOnTheStartPage() {
        window_->resize(1280, 632);
        QTest::qWait(50);
        photograph("start");
        const auto* page = shown<QScrollArea>("startPage");
        QCOMPARE(page->horizontalScrollBar()->maximum(), 0);
        for (const char* name : {"newProgram", "flagsExample", "compressorExample", "serveExample"}) {
            QVERIFY2(canClick(name) && !shown(name)->visibleRegion().isEmpty(), name);
        }
    }

    void eachGivesAResult_data() {
        QTest::addColumn<QString>("tool");
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("unit");
        const QString python = hostOs() == Os::Windows ? "python" : "python3";
        QTest::newRow("flagsExample") << "cc" << "life.c" << "s";
        QTest::newRow("compressorExample") << python << "pack.py" << " bytes";
        QTest::newRow("serveExample") << python << "sort.py" << " ms";
    }

    void eachGivesAResult() {
        QFETCH(QString, tool);
        QFETCH(QString, command);
        QFETCH(QString, unit);
        // Windows has a python that only points to its store.
        QProcess probe;
        probe.start(tool, {"--version"});
        if (!probe.waitForFinished(120'000) || probe.exitCode() != 0) {
            QSKIP(qPrintable(tool + " is not installed."));
        }
        QSettings().setValue(studyFolderKey, folder_.path());
        click(QTest::currentDataTag());
        AWAIT(textOf("commandsToTrust").contains(command));
        photograph(QString("trust-") + QTest::currentDataTag(), shown("trustDialog"));
        click("trustCommands");
        AWAIT(rowsOf("trials") >= 2 || state() == State::Failed || state() == State::Finished);
        QVERIFY2(state() != State::Failed, qPrintable(textOf("windowMessage")));
        QCOMPARE(data().trials().front().status, Status::Ok);
        AWAIT(textOf("result").endsWith(unit) && textOf("time").endsWith(unit));
        photograph(QTest::currentDataTag());
        QCOMPARE(unnamedControls(), QStringList());

        window_->controller()->stop();
        AWAIT(!window_->controller()->status().ours());
        choose("editKernelFile");
        AWAIT(textOf("spaceSize").contains("configs"));
        VERIFY_HOLDS(textOf("buildCommand") + textOf("runCommand"), command);
        photographForm(QString("form-") + QTest::currentDataTag());
        QTest::keyClick(shown("kernelForm"), Qt::Key_Escape);
        QVERIFY2(!shown("kernelForm"), "The form takes the file for changed.");
    }
};

QTEST_MAIN(ProgramExamplesTest)
#include "test_program_examples.moc"
