// The failures panel and the inspector in the real window, with clicks and keys.
#include "tests/actions/inspect/faulty_kernel.h"
#include "tests/ui/window_driver.h"
#include "ui/inspector/code_text.h"

#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QTableView>
#include <QTextBlock>

using namespace tw;
using namespace tw::test;

class FailurePanelsTest : public ui::WindowDriver {
    Q_OBJECT

    Cli cli_;

    void openTab(const QString& title) const { clickTab("inspectorTabs", title); }

    int rowOfMode(int mode) const {
        const QAbstractItemModel* model = shown<QTableView>("causes")->model();
        const QModelIndexList rows =
            model->match(model->index(0, 2), ui::detailRole, QString("MODE=%1").arg(mode), 1, Qt::MatchContains);
        return rows.empty() ? -1 : rows.front().row();
    }

    void openGroup(int mode) const {
        AWAIT(rowOfMode(mode) >= 0);
        auto* table = shown<QTableView>("causes");
        const QModelIndex cell = table->model()->index(rowOfMode(mode), 2);
        table->scrollTo(cell);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(cell).center());
        const QString heading = QString("Trial %1").arg(trialOfMode(cli_, mode));
        AWAIT(textOf("trialHeading") == heading);
    }

    void open(const char* study) {
        window_->openFile(qtText(cli_.folder / study));
        AWAIT(!textOf("result").isEmpty());
        window_->page()->showPanel("failures");
    }

    /// The tests share it, since tuning it takes seconds.
    void openFaultyStudy() {
        if (!std::filesystem::exists(cli_.folder / "s.tw")) {
            writeFaultyKernel(cli_.folder, "0, 1, 2, 3, 4, 5");
            VERIFY_STATUS(cli_(tuneFaultyKernel + "--run-timeout 2s"), 0);
        }
        open("s.tw");
    }

private slots:
    void aDiagnosticLeadsToItsLine() {
        NEEDS("cc");
        openFaultyStudy();
        openGroup(1);
        QCOMPARE(textOf("phase"), "Failed while compiling");
        click("copyCommand");
        VERIFY_SAYS(QGuiApplication::clipboard()->text(), "-DMODE=1");
        photograph("build-error");
        click("diagnostic");
        AWAIT(textOf("sourceCode").contains("void scale"));
        QCOMPARE(shown<ui::CodeText>("sourceCode")->markedLine(), faultyLine);
        photograph("source");
        QCOMPARE(unnamedControls(), QStringList());

        openTab("Trial");
        openGroup(5);
        VERIFY_SAYS(textOf("diagnosticText"), "<b>no</b> & $(x)");
        QCOMPARE(shown("diagnosticText")->property("textFormat").toInt(), Qt::PlainText);
        click("diagnostic");
        AWAIT(textOf("sourceCode").startsWith("#define FACTOR"));
        QCOMPARE(shown<ui::CodeText>("sourceCode")->markedLine(), 3);
    }

    void crashesAndWrongResultsShowTheirFacts() {
        NEEDS("cc");
        openFaultyStudy();
        openGroup(2);
        VERIFY_SAYS(textOf("Function"), "scale");
        VERIFY_SAYS(textOf("Signal"), "SIG");
        photograph("crash");
        openGroup(3);
        QCOMPARE(textOf("Buffer"), "out");
        QCOMPARE(textOf("First bad index"), "17");
        QVERIFY(textOf("Found").toDouble() > textOf("Expected").toDouble() + 7.9);
        const QString first = textOf("trialHeading");
        click("nextFailure");
        QCOMPARE(textOf("groupPosition"), "2 of 2");
        AWAIT(textOf("trialHeading") != first);
        click("rerunTrial");
        AWAIT(textOf("trialNews").contains("fails as before"));
        photograph("wrong-result");

        QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        click("saveReproduction");
        AWAIT(shown("fileNameEdit") != nullptr);
        shown<QLineEdit>("fileNameEdit")->setText("saved");
        QTest::keyClick(shown("fileNameEdit"), Qt::Key_Return);
        AWAIT(textOf("trialNews").startsWith("Saved"));
        VERIFY_SAYS(contentsOf(cli_.folder / "saved/candidate.c"), "#define MODE 3");

        click("listGroup");
        QCOMPARE(window_->controller()->selection()->filteredIds().size(), 2U);
    }

    void theCompilerRunsOnlyWhenAsked() {
        NEEDS("cc");
        openFaultyStudy();
        openTab("Assembly");
        VERIFY_SAYS(textOf("codeMessage"), "runs your compiler");
        click("codeOffer");
        AWAIT(textOf("assemblyCode").contains("tw_call:"));
    }

    void aGroupIsRerunWithALongerTimeout() {
        NEEDS("cc");
        openFaultyStudy();
        openGroup(4);
        QVERIFY(shown<QDoubleSpinBox>("groupLimit")->value() > 2);
        photograph("timeout");
        QCOMPARE(unnamedControls(), QStringList());
        click("rerunGroup");
        click("endRerun");
        VERIFY_SAYS(textOf("groupNews"), "cancelled");
        QThreadPool::globalInstance()->waitForDone();
        QTest::keyClick(shown("groupLimit"), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(shown("groupLimit"), "90");
        click("rerunGroup");
        AWAIT(textOf("groupNews").contains("2 pass now"));
        AWAIT(rowOfMode(4) < 0);
    }

    void anOperatorsCodeIsHighlightedAndSearched() {
        VERIFY_STATUS(
            cli_(
                "tune conv2d:h=14,w=14,ci=32,co=64,k=3,pad=1,bias=1,act=relu --study conv.tw --trials 1 --no-winograd"),
            0);
        open("conv.tw");
        photograph("result");
        openTab("Loops");
        AWAIT(textOf("loopNest").contains("for window_y in 0..3"));
        photograph("loops");
        openTab("IR");
        AWAIT(textOf("irCode").contains("define "));
        QTest::keyClicks(shown("codeSearch"), "define ");
        const qsizetype functions = textOf("irCode").count("define ");
        QCOMPARE(textOf("matches"), QString("1 of %1").arg(functions));
        QTest::keyClick(shown("codeSearch"), Qt::Key_Return);
        QCOMPARE(textOf("matches"), QString("2 of %1").arg(functions));
        const QTextCursor found = shown<ui::CodeText>("irCode")->textCursor();
        QCOMPARE(found.selectedText(), "define ");
        QVERIFY(!found.block().layout()->formats().empty());
        photograph("ir");
        openTab("Assembly");
        AWAIT(textOf("assemblyCode").contains("_run:"));
        QTest::keyClicks(shown("codeSearch"), "fmadd");
        photograph("assembly");
        click("enlargeCode");
        QCOMPARE(textOf("enlargedCode"), textOf("assemblyCode"));
    }
};

QTEST_MAIN(FailurePanelsTest)
#include "test_failure_panels.moc"
