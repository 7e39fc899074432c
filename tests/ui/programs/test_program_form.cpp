// The form of a program's kernel file, and "Try the baseline".
#include "tests/ui/programs/program_driver.h"

#include <QFileDialog>
#include <QListWidget>

using namespace tw;
using namespace tw::ui;

class ProgramFormTest : public ProgramDriver {
    Q_OBJECT

    QString reported() const { return shown<QListWidget>("kernelReport")->item(0)->text(); }

    void openForm() const {
        drop(pathOf("rated.toml"));
        click("editKernel");
        AWAIT(canClick("checkBaseline"));
    }

    void saveForm() const {
        click("acceptKernel");
        AWAIT(!shown("kernelForm"));
    }

private slots:
    void aNewProgramIsDescribedTriedAndTuned() {
        writeProgram();
        click("newProgram");
        AWAIT(shown<QFileDialog>({}));
        enter("fileNameEdit", pathOf("new"));
        QTest::keyClick(shown("fileNameEdit"), Qt::Key_Return);
        AWAIT(textOf("spaceSize").contains("names no program"));
        QVERIFY(!canClick("checkBaseline") && !shown("entry"));
        QCOMPARE(unnamedControls(), QStringList());
        const QSize least = shown("kernelForm")->minimumSizeHint();
        QVERIFY(least.width() <= 1240 && least.height() <= 640);
        photographForm("form-new");

        enter("runCommand", '"' + ratedProgram() + "\" run {LEVEL}");
        click("checkBaseline");
        AWAIT(reported().startsWith("The baseline takes"));
        VERIFY_HOLDS(reported(), "Nothing checks its output");

        enter("scorePattern", "speed: (\\S+)");
        click("checkBaseline");
        AWAIT(reported().contains("nothing that matches"));
        VERIFY_HOLDS(textOf("baselineOutput"), "rate: 120 MB/s");
        photographForm("form-no-match");

        enter("scorePattern", "rate: (\\S+)");
        enter("scoreUnit", "MB/s");
        QTest::keyClick(shown("goal"), Qt::Key_Down);
        enter("sameOutput", "stdout");
        click("checkBaseline");
        AWAIT(reported().startsWith("The baseline passes"));
        VERIFY_HOLDS(reported(), "scores 120 MB/s");
        QCOMPARE(shown<QPlainTextEdit>("baselineOutput")->textCursor().selectedText(), "120");
        photographForm("form-tried");

        saveForm();
        AWAIT(canClick("start"));
        enter("study", pathOf("new.tw"));
        chooseBudget("3", "trials in all");
        click("start");
        AWAIT(state() == State::Finished);
        QCOMPARE(textOf("time"), "120 MB/s → 360 MB/s");
    }

    void onlyWhatIsEditedChanges() {
        const std::string text = "# Mine\nname = 'mine'\nconstraints = ['SIZE > 1']\n\n[knobs]\n"
                                 "FAST = [false, true] # why not\n"
                                 "SIZE = { range = [2, 64], log = true, default = 8, when = 'FAST' }\n"
                                 "FLAGS = { switches = [\n    ['', '-a', '-b c'], # three ways\n    '-d',\n] }\n\n"
                                 "[command]\n# It is slow.\n"
                                 "run = ['tool', 'two words', 'say \"so\"', 'C:\\é', '{SIZE}', '{FLAGS}']\n"
                                 "environment = { A = 'x y', B = '{FAST}' }\nsources = ['rated.c']\n"
                                 "score = 'rate: (\\S+)'\nunit = \"MB/s\"\n\n[check]\nby_program = true\n";
        writeProgram(text);
        openForm();
        QCOMPARE(textOf("scorePattern"), "rate: (\\S+)");
        VERIFY_HOLDS(textOf("knobMore1"), "log = true");
        const QStringList fields{"runCommand", "environment", "knobValues1", "knobMore1", "knobValues2"};
        QStringList before;
        for (const QString& field : fields) {
            before << textOf(field);
        }
        enter("scoreUnit", "GB/s");
        saveForm();
        QCOMPARE(contentsOf("rated.toml"), qtText(text).replace("MB/s", "GB/s"));

        // Each of these is now written anew from its field, and must read as it did.
        click("editKernel");
        AWAIT(canClick("checkBaseline"));
        const QString size = textOf("spaceSize");
        for (const QString& field : fields) {
            enter(field, textOf(field) + ' ');
        }
        saveForm();
        click("editKernel");
        AWAIT(canClick("checkBaseline"));
        for (qsizetype at = 0; at < fields.size(); ++at) {
            QCOMPARE(textOf(fields[at]), before[at]);
        }
        QCOMPARE(textOf("spaceSize"), size);
        for (const char* kept :
             {"# Mine", "# why not", "# It is slow.", "sources = ['rated.c']", "by_program = true"}) {
            VERIFY_HOLDS(contentsOf("rated.toml"), kept);
        }
    }

    void aFailedBuildNamesItsLine() {
        writeProgram();
        openForm();
        enter("knobValues0", "3, 4");
        click("checkBaseline");
        click("trustCommands");
        AWAIT(reported().startsWith("The baseline fails"));
        VERIFY_HOLDS(shown<QListWidget>("kernelReport")->item(1)->text(), "rated.c:2");
        VERIFY_HOLDS(textOf("baselineOutput"), "level 3 is not supported");
        photographForm("form-failed");
    }

    void aLongBaselineShowsItsOutputAndStops() {
        writeProgram(programText("wait"));
        openForm();
        click("checkBaseline");
        click("trustCommands");
        AWAIT(textOf("baselineOutput").contains("step 1 of 2"));
        QCOMPARE(textOf("checkBaseline"), "S&top");
        click("checkBaseline");
        QCOMPARE(reported(), "The baseline was stopped.");
        AWAIT(hasEnded());
        VERIFY_HOLDS(textOf("baselineOutput"), "step 1 of 2");
    }
};

QTEST_MAIN(ProgramFormTest)
#include "test_program_form.moc"
