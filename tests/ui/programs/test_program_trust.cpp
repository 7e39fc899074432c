// No command of a kernel file runs before the user has seen it and agreed.
#include "tests/ui/programs/program_driver.h"

using namespace tw;
using namespace tw::ui;

class ProgramTrustTest : public ProgramDriver {
    Q_OBJECT

    /// Opens a study that this user has never agreed to run.
    void openAnothersStudy() {
        writeProgram();
        tuneProgram("4");
        QVERIFY(window_->close());
        QSettings().clear();
        QVERIFY(QFile::remove(pathOf("ran.txt")));
        openWindow();
        drop(pathOf("rated.tw"));
        AWAIT(rowsOf("trials") == 4 && shown("programCommands"));
    }

    void addTrial() const {
        click("addBudget");
        chooseBudget("1", "trials in all");
        click("add");
    }

private slots:
    void theCommandsAreShownFirst() {
        writeProgram();
        startProgram("2");
        AWAIT(shown("trustDialog"));
        for (const char* part : {"rated_program", "build = ", "run = ", "{LEVEL}", "RATED_MODE", "two words"}) {
            VERIFY_HOLDS(textOf("commandsToTrust"), part);
        }
        QCOMPARE(unnamedControls(), QStringList());
        photograph("trust", shown("trustDialog"));
        QTest::keyClick(shown("commandsToTrust"), Qt::Key_Return);
        AWAIT(textOf("runProblem") == "Nothing was run.");
        photograph("new-run", shown("newRunDialog"));
        QVERIFY(!hasRun() && !QFile::exists(pathOf("rated.tw")));

        click("start");
        click("trustCommands");
        AWAIT(state() == State::Finished);
        QVERIFY(hasRun());
    }

    void onlyChangedCommandsAskAgain() {
        writeProgram();
        tuneProgram("2");
        addTrial();
        AWAIT(state() == State::Finished && rowsOf("trials") == 3);

        test::writeFile(*files_ / "rated.toml", programText("other"));
        QVERIFY(QFile::remove(pathOf("ran.txt")));
        addTrial();
        AWAIT(textOf("commandsToTrust").contains("other"));
        decline();
        AWAIT(textOf("windowMessage") == "Nothing was run.");
        QVERIFY(!hasRun());
        QCOMPARE(state(), State::Finished);
    }

    void aStudyRunsNothingUntilItIsTrusted() {
        openAnothersStudy();
        for (const char* name : {"inspectorTabs", "views", "tables"}) {
            const auto* tabs = shown<QTabWidget>(name);
            for (int tab = tabs->count() - 1; tab >= 0; --tab) {
                if (tabs->isTabVisible(tab)) {
                    clickTab(name, tabs->tabText(tab));
                    QThreadPool::globalInstance()->waitForDone();
                }
            }
        }
        QVERIFY(!shown("trustDialog"));

        click("rerunTrial");
        decline();
        AWAIT(textOf("trialNews") == "Nothing was run.");

        addTrial();
        decline();
        AWAIT(textOf("windowMessage") == "Nothing was run.");

        const auto other =
            std::ranges::find_if(data().trials(), [](const TrialEntry& one) { return one.seconds && !one.baseline; });
        window_->controller()->selection()->revealTrialWithId(other->id);
        clickTab("views", "Analysis");
        click("showComparison");
        click("retime");
        decline();
        AWAIT(textOf("retimeVerdict") == "Nothing was run.");
        QVERIFY(!hasRun());

        click("rerunTrial");
        click("trustCommands");
        AWAIT(textOf("trialNews").contains("MB/s"));
        click("retime");
        AWAIT(textOf("retime") == "Retime");
        photograph("retimed");
        VERIFY_HOLDS(textOf("retimeVerdict").toLower(), "trial");
    }

    void resumingAsksToo() {
        writeProgram(programText("wait"));
        startProgram("2");
        click("trustCommands");
        AWAIT(contentsOf("ran.txt").contains("wait"));
        click("stop");
        AWAIT(state() == State::Stopped && hasEnded());
        QSettings().clear();
        click("pauseOrResume");
        decline();
        AWAIT(textOf("windowMessage") == "Nothing was run.");
        QCOMPARE(contentsOf("ran.txt").count("wait"), 1);
        QCOMPARE(state(), State::Stopped);
    }

    void theFormAsksAboutCommandsThatCameWithTheFile() {
        writeProgram();
        drop(pathOf("rated.toml"));
        click("editKernel");
        click("checkBaseline");
        decline();
        QThreadPool::globalInstance()->waitForDone();
        QVERIFY(!hasRun());

        click("checkBaseline");
        click("trustCommands");
        AWAIT(textOf("baselineOutput").contains("rate: 240") && textOf("checkBaseline").contains("Try"));
        enter("environment", "TYPED={MODE}");
        QVERIFY(QFile::remove(pathOf("ran.txt")));
        click("checkBaseline");
        AWAIT(hasRun());
    }
};

QTEST_MAIN(ProgramTrustTest)
#include "test_program_trust.moc"
