// Stacks, maps of errors, the sanitizer, reruns, assembly and the editor, in the real window.
#include "engine/study/study_writer.h"
#include "engine/trial/facts.h"
#include "tests/actions/faults/flawed_kernel.h"
#include "tests/ui/window_driver.h"
#include "ui/inspector/code_text.h"
#include "ui/session/editor.h"

#include <QApplication>
#include <QScrollBar>
#include <QTextBlock>

using namespace tw;
using namespace tw::test;

class FaultViewsTest : public ui::WindowDriver {
    Q_OBJECT

    Cli cli_;

    /// This program stands in for the editor: see main.
    void openStudy() {
        if (!std::filesystem::exists(cli_.folder / "s.tw")) {
            VERIFY_STATUS(tuneFlawedKernel(cli_), 0);
        }
        QSettings().setValue(
            ui::editorKey,
            QString(R"("%1" --edit "%2" {file} {line})").arg(QCoreApplication::applicationFilePath(), folder_.path()));
        window_->openFile(qtText(cli_.folder / "s.tw"));
        AWAIT(!textOf("result").isEmpty());
    }

    void select(std::int64_t trial) const {
        window_->controller()->selection()->revealTrialWithId(trial);
        AWAIT(textOf("trialHeading").section(' ', 1, 1) == QString::number(trial));
    }

    void expectEditorAt(const QString& file, int line) const {
        AWAIT(QDir(folder_.path()).rmdir(QString("%1 at %2").arg(file).arg(line)));
    }

    void clickEditorButtonIn(const QString& panel) const {
        QTest::mouseClick(shown(panel)->findChild<QWidget*>("openInEditor"), Qt::LeftButton);
    }

private slots:
    void theEditorOpensAtTheLine() {
        NEEDS("cc");
        openStudy();
        select(Typo);
        click("editPlace");
        expectEditorAt("k.c", typoLine);
        press(Qt::CTRL | Qt::Key_J);
        expectEditorAt("k.c", typoLine);
        click("diagnostic");
        AWAIT(textOf("sourceCode").contains("void product"));
        QTest::keyClick(shown("sourceCode"), Qt::Key_Up);
        clickEditorButtonIn("inspector");
        expectEditorAt("k.c", typoLine - 1);

        window_->page()->showPanel("failures");
        window_->controller()->selection()->revealTrialWithId(WildPointer);
        AWAIT(shown("groupPosition") != nullptr);
        clickEditorButtonIn("failuresPanel");
        expectEditorAt("st ore.h", storeLine);
        clickTab("inspectorTabs", "Trial");
        select(Sound);
        clickEditorButtonIn("inspector");
        expectEditorAt("k.c", 1);
    }

    void aCrashShowsItsLineAndStack() {
        NEEDS("cc");
        openStudy();
        select(WildPointer);
        QVERIFY(shown("faultLine") == nullptr);
        photograph("crash-unasked");
        click("findLine");
        AWAIT(textOf("faultLine") == "*where = value;");
        QCOMPARE(transformed(window_->findChildren<QLabel*>("frameFunction"), &QLabel::text),
                 (std::vector<QString>{"in store, inlined", "in poke", "in product"}));
        QCOMPARE(unnamedControls(), QStringList());
        photograph("crash");
        QTest::keyClick(window_->findChildren<QWidget*>("editPlace").back(), Qt::Key_Space);
        expectEditorAt("k.c", wildLine);

        select(FarOverrun); // Once allowed, the line is found without asking.
        AWAIT(textOf("faultLine") == "*where = value;");
        QTest::keyClick(window_->findChildren<QWidget*>("stackFrame").back(), Qt::Key_Space);
        AWAIT(textOf("sourceCode").contains("void product"));
        QCOMPARE(shown<ui::CodeText>("sourceCode")->markedLine(), overrunLine);
    }

    void aWrongResultShowsWhereAndIsSanitized() {
        NEEDS("cc");
        openStudy();
        select(ShortRows);
        QCOMPARE(textOf("Where"), "the last 3 of each row of 61");
        QCOMPARE(textOf("errorMapCaption"), "c: 20 rows of 61");
        AWAIT(shown("errorMap")->width() > 100);
        const QImage map = shown("errorMap")->grab().toImage();
        QCOMPARE(map.pixelColor(map.width() / 2, 20), ui::colors().window);
        QVERIFY(map.pixelColor(map.width() - 4, 20) != ui::colors().window);
        photograph("wrong-rows");

        select(NearOverread);
        click("sanitize");
        AWAIT(!textOf("sanitizerSummary").isEmpty());
        if (textOf("sanitizerSummary").contains("has no AddressSanitizer")) {
            QSKIP("The compiler has no AddressSanitizer.");
        }
        VERIFY_SAYS(textOf("sanitizerSummary"), "at a[1220]");
        VERIFY_SAYS(textOf("faultLine"), "c[7] = ");
        VERIFY_SAYS(textOf("sanitizerReport"), QString("k.c:%1").arg(overreadLine));
        QCOMPARE(unnamedControls(), QStringList());
        photograph("sanitizer");
    }

    void assemblyIsTiedToItsSourceAndCompared() {
        NEEDS("cc");
        openStudy();
        select(Sound);
        clickTab("inspectorTabs", "Assembly");
        click("codeOffer");
        AWAIT(textOf("assemblyCode").contains("product:"));
        VERIFY_SAYS(textOf("codeRemark"), "Hot loop: ");
        auto* listing = shown<ui::CodeText>("assemblyCode");
        auto* source = shown<ui::CodeText>("assemblySource");
        QCOMPARE(source->currentLine(), productLine);
        QVERIFY(listing->related().contains(listing->currentLine()));
        QVERIFY(listing->verticalScrollBar()->value() > 0);
        AWAIT(listing->viewport()->rect().contains(listing->cursorRect().center()));
        photograph("assembly");

        const QList<int> ofProduct = listing->related();
        QTest::keyClick(source, Qt::Key_Up);
        QVERIFY(!listing->related().empty() && !ofProduct.contains(listing->related().front()));
        clickEditorButtonIn("inspector");
        expectEditorAt("k.c", productLine - 1);
        click("hotLoop");
        QCOMPARE(listing->related(), ofProduct);

        window_->controller()->selection()->compareWith(data().indexOfTrial(AlsoSound));
        AWAIT(textOf("comparedAssembly").contains("product:"));
        QVERIFY(textOf("comparedAssembly") != textOf("assemblyCode"));
        QVERIFY(!shown<ui::CodeText>("comparedAssembly")->related().empty());
        QCOMPARE(unnamedControls(), QStringList());
        photograph("compared");
        click("enlargeCode");
        QWidget* enlarged = shown("enlargedCode")->window();
        const auto* other = enlarged->findChild<QWidget*>("comparedAssembly");
        AWAIT(other->mapTo(enlarged, QPoint()).x() > enlarged->width() / 3);
        photograph("compared-large", enlarged);
        QTest::keyClick(shown("enlargedCode")->parentWidget()->findChild<QWidget*>("wrapCode"), Qt::Key_Space);
        QCOMPARE(shown<ui::CodeText>("enlargedCode")->lineWrapMode(), QPlainTextEdit::WidgetWidth);
    }

    void aRerunGroupHasARowForEachTrial() {
        NEEDS("cc");
        openStudy();
        window_->page()->showPanel("failures");
        select(Typo);
        const auto fate = [this] {
            return rowsOf("rerunResults") == 0 || !textOf("groupNews").startsWith("Trial")
                       ? QString()
                       : shown<QTableView>("rerunResults")->model()->index(0, 1).data().toString();
        };
        click("rerunGroup");
        AWAIT(fate() == "Fails as before");
        writeFile(cli_.folder / "k.c", asText(flawedSource).replace("undeclared", "c[3] = 9").toStdString());
        click("rerunGroup");
        AWAIT(fate().startsWith("Fails in another way. Wrong result: c[3] is 9"));
        photograph("rerun");
        writeFile(cli_.folder / "k.c", asText(flawedSource).replace("undeclared", "0").toStdString());
        click("rerunGroup");
        AWAIT(fate().startsWith("Passes now: ") && fate().endsWith("s a call"));
        writeFile(cli_.folder / "k.c", std::string(flawedSource));
        click("endRerun");
        QVERIFY(shown("rerunResults") == nullptr);
    }

    void aTwinLeadsToTheTrialThatRan() {
        NEEDS("cc");
        openStudy();
        std::int64_t twin = 0;
        {
            StudyWriter writer(cli_.folder / "s.tw");
            Trial trial = writer.trial(ShortRows).value();
            setFact(trial.outcome, fact::sameAs, concat(trial.id));
            twin = writer.addTrial({trial}, nullptr);
        }
        window_->controller()->poll();
        AWAIT(data().indexOfTrial(twin) >= 0);
        select(twin);
        QCOMPARE(textOf("sameAs"), "Same code as trial 2, so it was not run again.");
        VERIFY_SAYS(cli_(QString("inspect --study s.tw --trial %1").arg(twin)).out, textOf("sameAs"));
        click("showTwin");
        AWAIT(textOf("trialHeading") == "Trial 2");
    }
};

int main(int argc, char** argv) {
    if (argc == 5 && std::string_view(argv[1]) == "--edit") {
        const QCoreApplication editor(argc, argv);
        const QStringList words = QCoreApplication::arguments();
        const QFileInfo file(words[3]);
        return file.isFile() && QDir(words[2]).mkdir(file.fileName() + " at " + words[4]) ? 0 : 1;
    }
    const QApplication application(argc, argv);
    FaultViewsTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "test_fault_views.moc"
