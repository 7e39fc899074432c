// What a program's trials score, which of them wins, and how their output is checked.
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;

namespace {

QStringList wordsIn(const QString& text) {
    return text.split(' ');
}

} // namespace

class ProgramScoresTest : public QObject {
    Q_OBJECT

private slots:
    void withoutAPatternTheLeastWallTimeWins() {
        ProgramCli cli;
        cli.writeCases({"sleep=300", "sleep=0"}, commandKey("run"));
        const Result result = cli.tune();
        VERIFY_STATUS(result, 0);
        QCOMPARE(result.json()[0]["config"]["DO"].toString(), "sleep=0");
        QVERIFY(result.json()[0]["speedup"].toDouble() > 1);
        const QJsonDocument baseline = cli.inspectCase(0);
        QVERIFY(baseline["seconds"].toDouble() >= 0.28);
        QCOMPARE(baseline["score"], baseline["seconds"]);
        QCOMPARE(baseline["unit"].toString(), "s");
    }

    void theBestScoreWins_data() {
        QTest::addColumn<QString>("goal");
        QTest::addColumn<QString>("scores");
        QTest::addColumn<double>("winner");
        QTest::addColumn<QString>("verdict");
        QTest::newRow("least") << "min" << "8 9 2 4" << 2.0 << "4.00";
        QTest::newRow("greatest") << "max" << "8 20 2 9" << 20.0 << "2.50";
        QTest::newRow("narrowly") << "min" << "1000002 1000001 1000003" << 1000001.0 << "verified";
        QTest::newRow("down to zero") << "min" << "3 0 1" << 0.0 << "a gain of 3 dB";
        QTest::newRow("up from zero") << "max" << "0 -1 5" << 5.0 << "a gain of 5 dB";
        QTest::newRow("least of both signs") << "min" << "2 -0.5 -4 0" << -4.0 << "a gain of 6 dB";
        QTest::newRow("least below zero") << "min" << "-2 -8 -1" << -8.0 << "4.00";
        QTest::newRow("greatest below zero") << "max" << "-8 -2 -9" << -2.0 << "4.00";
        QTest::newRow("all zero") << "max" << "0 0.0 -0" << 0.0 << "no gain found";
    }

    void theBestScoreWins() {
        QFETCH(QString, goal);
        QFETCH(QString, scores);
        QFETCH(double, winner);
        QFETCH(QString, verdict);
        ProgramCli cli;
        cli.writeCases(wordsIn(scores),
                       commandKey("run", {"say=score: {DO}"}) + scoreKeys + "unit = 'dB'\ngoal = '" + goal + "'\n");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 0);
        QVERIFY2(!result.err.contains("GFLOPS"), qPrintable(result.err));
        const QJsonValue best = result.json()[0];
        QVERIFY2(best["score"].toDouble(-99) == winner, qPrintable(result.out));
        QCOMPARE(best["unit"].toString(), "dB");
        QCOMPARE(best["speedup"].isNull(), verdict.startsWith("a gain of"));
        QCOMPARE(best["speedup"].toDouble() > 1, !verdict.contains("gain"));
        VERIFY_HAS(best["verdict"].toString(), verdict);
        QVERIFY(!best["verdict"].toString().contains("unverified"));
        for (const QJsonValue row : cli.trials()) {
            QVERIFY(row["score"].toDouble(-99) == row["config"]["DO"].toString().toDouble());
        }
    }

    void anExactScoreIsAskedForThreeTimesAtMost() {
        ProgramCli cli;
        cli.writeCases(wordsIn("9 7 8 5 6"), commandKey("run", {"say=score: {DO}|onto=runs|say={DO}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.best()["score"].toDouble(), 5);
        QCOMPARE(cli.read("runs").count('9'), 3);
        QCOMPARE(cli.read("runs").count('5'), 3);
        QCOMPARE(cli.read("runs").count('8'), 1);
    }

    void aNoisyScoreIsRepeatedInPairs() {
        ProgramCli cli;
        cli.writeCases(wordsIn("4 8 2"),
                       commandKey("run", {"noisy={DO}|onto=runs|say={DO}"}) + scoreKeys + "goal = 'max'");
        VERIFY_STATUS(cli.tune(), 0);
        const QJsonValue best = cli.best();
        QCOMPARE(best["config"]["DO"].toString(), "8");
        QVERIFY(std::abs(best["speedup"].toDouble() - 2) < 0.01);
        QVERIFY(best["speedup_error"].toDouble() > 0);
        QVERIFY(cli.read("runs").count("8\n4\n") > 3);
    }

    void theScoreIsTheLastMatch() {
        ProgramCli cli;
        cli.writeCases({"say=score: 9|say=score: 1|say=done", "warn=score: 2", "say=score: 3|warn=score: 9",
                        "open=score: 4", "say=score: 5e-1", "say=score: +6", "say=score: 7 |flood=3", "say=score: 1,5",
                        "say=score: inf"});
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "1 2 3 4 0.5 6 7 - -");
        VERIFY_HAS(cli.inspectCase(7)["message"].toString(), "'1,5' is not a finite number");
    }

    void standardOutputMustEqualTheBaselinesApartFromTheScore() {
        ProgramCli cli;
        cli.writeCases(
            {"say=abc|say=score: 9", "say=score: 5|say=abc|warn=chatter", "say=abd|say=score: 1", "say=score: 2"},
            commandKey("run") + scoreKeys + "[check]\nsame = 'stdout'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result wrong_result");
        QCOMPARE(cli.inspectCase(2)["message"].toString(), "The output differs from the baseline's at byte 2.");
        VERIFY_HAS(cli.inspectCase(3)["message"].toString(), "printed nothing but its score");
        QCOMPARE(cli.best()["score"].toDouble(), 5);
        QVERIFY(!cli.best()["verdict"].toString().contains("not checked"));
    }

    void aResultOnTheScoresLineIsCompared() {
        ProgramCli cli;
        cli.writeCases({"say=sum=7 score: 9", "say=sum=7 score: 5", "say=sum=8 score: 1"},
                       commandKey("run") + scoreKeys + "[check]\nsame = 'stdout'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result");
    }

    void aBaselineThatLeavesNothingToCompareStopsTheRun() {
        ProgramCli cli;
        cli.writeCases({"say=score: 9", "say=score: 5"}, commandKey("run") + scoreKeys + "[check]\nsame = 'stdout'\n");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 1);
        VERIFY_HAS(errorMessage(result), "printed nothing but its score");
    }

    void scoresOfTwoSignsHaveNoRatio() {
        ProgramCli cli;
        cli.writeCases({"say=score: 2", "say=score: -1"});
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.best()["score"].toDouble(), -1);
        QVERIFY(cli.best()["speedup"].isNull());
        QVERIFY(cli.ask("runs").json()[0]["results"][0]["speedup"].isNull());
    }

    void aLongOutputIsComparedToItsEnd() {
        ProgramCli cli;
        cli.writeCases({"say=a|say=score: 9", "say=a|say=score: 5", "say=b|say=score: 1"},
                       commandKey("run", {"flood=2", "{DO}"}) + scoreKeys + "[check]\nsame = 'stdout'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result");
    }

    void aFileMustEqualTheBaselines_data() {
        QTest::addColumn<QString>("file");
        QTest::newRow("the trial's own") << "{dir}/out.bin";
        QTest::newRow("one that all share") << "out.bin";
    }

    void aFileMustEqualTheBaselines() {
        QFETCH(QString, file);
        ProgramCli cli;
        // The third writes nothing, and must not pass with what the second has left.
        cli.writeCases(
            {"say=abc|to=|say=score: 9", "say=abc|to=|say=score: 5", "to=|say=score: 1", "say=xbc|to=|say=score: 2"},
            commandKey("run", {"to=" + file, "{DO}"}) + scoreKeys + "[check]\nsame = '" + file + "'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result wrong_result");
        VERIFY_HAS(cli.inspectCase(2)["message"].toString(), "did not write out.bin");
        QCOMPARE(cli.inspectCase(3)["message"].toString(), "out.bin differs from the baseline's at byte 0.");
        QCOMPARE(cli.best()["score"].toDouble(), 5);
    }

    void aBaselineWhoseOutputVariesStopsTheRun() {
        ProgramCli cli;
        cli.writeCases({"1", "2"}, commandKey("run", {"say={DO} in {dir}"}) + "[check]\nsame = 'stdout'\n");
        const Result result = cli.tune();
        VERIFY_STATUS(result, 1);
        QCOMPARE(cli.column("status"), "wrong_result -");
        VERIFY_HAS(errorMessage(result), "from one run to the next");
    }

    void aCheckCommandJudgesWhatTheRunLeft() {
        ProgramCli cli;
        cli.writeCases(wordsIn("9 5 1"), commandKey("run", {"say=score: {DO}|to={dir}/{DO}|say=x"}) + scoreKeys +
                                             "[check]\n" + commandKey("command", {"need={dir}/{DO}|lack={dir}/1"}));
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result");
        const QJsonDocument wrong = cli.inspectCase(2);
        QCOMPARE(wrong["message"].toString(), "The check exited with status 4.");
        QCOMPARE(wrong["phase"].toString(), "check");
        VERIFY_HAS(wrong["log"].toString(), "1 is there");
        QCOMPARE(cli.best()["score"].toDouble(), 5);
    }

    void whatIsUncheckedIsSaidToBe_data() {
        QTest::addColumn<bool>("isChecked");
        QTest::newRow("no check") << false;
        QTest::newRow("by the program") << true;
    }

    void whatIsUncheckedIsSaidToBe() {
        QFETCH(bool, isChecked);
        ProgramCli cli;
        cli.writeCases({"say=score: 2", "say=score: 1"},
                       commandKey("run") + scoreKeys + (isChecked ? "[check]\nby_program = true\n" : ""));
        VERIFY_STATUS(cli.tune(), 0);
        const Result library = cli.ask("export --format library --out lib");
        VERIFY_STATUS(cli.ask("export --format html --out report.html"), 0);
        for (const QString& text : {cli.best()["verdict"].toString(), cli.read("lib/s.sh"), cli.read("lib/include/s.h"),
                                    cli.read("report.html"), cli("export --study s.db --format powershell").out}) {
            QCOMPARE(text.contains("output not checked"), !isChecked);
        }
        QCOMPARE(library.out.contains("Nothing checked"), !isChecked);
        QCOMPARE(QJsonDocument::fromJson(cli.read("lib/s.json").toUtf8())["checked"], QJsonValue(isChecked));
    }

    void aBaselineThatIsBestIsExportedAndSaidToBe() {
        ProgramCli cli;
        cli.writeCases(wordsIn("1 2 1.0 3"), commandKey("run", {"say=score: {DO}"}) + scoreKeys);
        VERIFY_STATUS(cli.tune(), 0);
        VERIFY_HAS(cli.best()["verdict"].toString(), "no gain found");
        const QJsonDocument exported = cli.ask("export --format sh").json();
        QVERIFY(exported["configs"][0]["baseline"].toBool());
        VERIFY_HAS(exported["text"].toString(), "fixture_program 'say=score: 1')");
        VERIFY_HAS(exported["text"].toString(), "no gain found");
    }

    void anotherGoalNeedsAnotherStudy() {
        ProgramCli cli;
        cli.writeCases({"say=score: 2", "say=score: 1"});
        VERIFY_STATUS(cli.tune(), 0);
        cli.write("k.toml", cli.read("k.toml") + "goal = 'max'\n");
        QCOMPARE(cli.tune().errorCode(), "other_score");
        QCOMPARE(cli.ask("resume --trials 2").errorCode(), "other_score");
        QCOMPARE(cli.best()["score"].toDouble(), 1);
    }
};

QTEST_GUILESS_MAIN(ProgramScoresTest)
#include "test_program_scores.moc"
