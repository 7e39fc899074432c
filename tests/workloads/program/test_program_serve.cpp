// A program that stays alive from one measurement to the next.
#include "tests/workloads/program/program_cli.h"

using namespace tw;
using namespace tw::test;

namespace {

/// It adds an "x" to the file `starts` whenever it starts.
const QString serveKey = commandKey("serve", {"onto=starts|open=x|to=", "serve"});

} // namespace

class ProgramServeTest : public QObject {
    Q_OBJECT

private slots:
    void oneProcessAnswersEveryQuestionAndEndsWithTheRun() {
        ProgramCli cli;
        cli.writeCases({"answer=2", "say=hello|warn=psst|answer=8", "open=no line end|answer=-1"},
                       commandKey("serve", {"onto=starts|open=x|to=|alone=own|spawn=child", "serve"}) +
                           "unit = 'GB/s'\ngoal = 'max'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("score"), "2 8 -1");
        QCOMPARE(cli.read("starts"), "x");
        QCOMPARE(cli.best()["speedup"].toDouble(), 4);
        QCOMPARE(cli.best()["unit"].toString(), "GB/s");
        const QString log = cli.inspectCase(1)["log"].toString();
        QVERIFY2(log == "hello\npsst\n" || log == "psst\nhello\n", qPrintable(log));
        QCOMPARE(cli.inspectCase(2)["log"].toString(), "no line end");
        QTRY_VERIFY_WITH_TIMEOUT(!cli.isLocked("own") && !cli.isLocked("child"), 30'000);
    }

    void theQuestionHoldsEachValueInItsOwnType() {
        ProgramCli cli;
        cli.write("k.toml", "[knobs]\nDO = ['question|answer=1']\nN = [3]\nX = [0.5]\nT = ['é \\ \"q\"']\n[command]\n" +
                                serveKey);
        VERIFY_STATUS(cli.tune(), 0);
        const QJsonObject config{{"DO", "question|answer=1"}, {"N", 3}, {"X", 0.5}, {"T", "é \\ \"q\""}};
        QCOMPARE(QJsonDocument::fromJson(cli.inspect(1)["log"].toString().toUtf8()).object(),
                 (QJsonObject{{"config", config}}));
    }

    void withTemplatesTheQuestionNamesTheTrialsFolder() {
        ProgramCli cli;
        cli.write("a.txt", "{DO}");
        cli.writeCases({"question|answer=2", "question|answer=1"}, serveKey + "templates = ['a.txt']\n");
        VERIFY_STATUS(cli.tune(), 0);
        const QString dir = QJsonDocument::fromJson(cli.inspectCase(1)["log"].toString().toUtf8())["dir"].toString();
        QCOMPARE(contentsOf(pathFromText(dir.toStdString()) / "a.txt"), "question|answer=1");
        QCOMPARE(cli.read("starts"), "x");
    }

    void onlyACrashThatItAnswersWithStartsItAgain() {
        ProgramCli cli;
        cli.writeCases({"answer=5", "say=tunewright: {\"status\": \"wrong_result\", \"message\": \"Row 3 differs.\"}",
                        "say=tunewright: {\"status\": \"invalid_config\"}", "answer=NaN", "answer=\"1\"",
                        "say=tunewright: {\"status\": \"splendid\", \"score\": 1}", "answer=4"},
                       serveKey);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok wrong_result invalid_config crash crash crash ok");
        QCOMPARE(cli.inspectCase(1)["message"].toString(), "Row 3 differs.");
        VERIFY_HAS(cli.inspectCase(3)["message"].toString(), "{\"score\": NaN} has no finite score");
        QCOMPARE(cli.read("starts"), "xxxx");
    }

    void aCrashOrAHangCostsOneTrialAndItsWholeTree() {
        ProgramCli cli;
        // Each start takes the child's lock anew, which it could not while an earlier child lived.
        cli.writeCases(
            {"answer=9", "say=last words|crash", "answer=8", "open=stuck|hang", "answer=7", "exit=0", "answer=6"},
            commandKey("serve", {"spawn=child|onto=starts|open=x|to=", "serve"}));
        VERIFY_STATUS(cli.tune("--run-timeout 3s"), 0);
        QCOMPARE(cli.column("status"), "ok crash ok run_timeout ok crash ok");
        QCOMPARE(cli.read("starts"), "xxxx");
        VERIFY_HAS(cli.inspectCase(1)["log"].toString(), "last words");
        QCOMPARE(cli.inspectCase(3)["log"].toString(), "stuck");
        QCOMPARE(cli.inspectCase(5)["message"].toString(), "The program exited with status 0 before it answered.");
        QCOMPARE(cli.best()["score"].toDouble(), 6);
    }

    void aSlowStartIsNoTimeout() {
        ProgramCli cli;
        cli.writeCases({"answer=9", "crash", "answer=8"}, commandKey("serve", {"sleep=1500", "serve"}));
        VERIFY_STATUS(cli.tune("--run-timeout 1s"), 0);
        QCOMPARE(cli.column("status"), "ok crash ok");
    }

    void aKnobInItsEnvironmentStartsItAgain() {
        ProgramCli cli;
        cli.write("k.toml",
                  "[knobs]\nDO = ['variable=V|answer=1']\nN = [1, 2]\n[command]\nenvironment = { V = '{N}' }\n" +
                      serveKey);
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.inspect(1)["log"].toString() + cli.inspect(2)["log"].toString(), "[1]\n[2]\n");
    }

    void aFileThatItWritesIsCompared() {
        ProgramCli cli;
        cli.writeCases({"to=out|say=a|answer=3", "to=out|say=a|answer=2", "to=out|say=b|answer=1", "answer=0"},
                       serveKey + "[check]\nsame = 'out'\n");
        VERIFY_STATUS(cli.tune(), 0);
        QCOMPARE(cli.column("status"), "ok ok wrong_result wrong_result");
    }

    void aFloodOrBadBytesLeaveTheAnswersWhole() {
        ProgramCli cli;
        cli.writeCases({"answer=1", "flood=100|answer=2", "garble|answer=3", "answer=4"}, serveKey);
        VERIFY_STATUS(cli.tune("--run-timeout 170s"), 0);
        QCOMPARE(cli.column("score"), "1 2 3 4");
        QVERIFY(cli.inspectCase(1)["log"].toString().size() < 40'000);
    }
};

QTEST_GUILESS_MAIN(ProgramServeTest)
#include "test_program_serve.moc"
